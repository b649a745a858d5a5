import type { EntityData } from '@mikro-orm/core';
import { Injectable } from '@nestjs/common';
import { parseRepo } from '../../core/git/address.ts';
import { checkPattern, checkRange } from '../../core/git/releases.ts';
import type { Input } from '../../proto/capability.ts';
import { removeCopy, updateCopy } from '../../proto/copies.ts';
import { Refusal } from '../../proto/errors.ts';
import { cancelSync, syncNow } from '../../proto/syncs.ts';
import { Database } from '../database/database.ts';
import type { AgentActor, PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { notFound } from '../platform/input.ts';
import { Vault } from '../vault/vault.ts';
import { Allowance } from './allowance.ts';
import { Copy, Sync } from './entities.ts';
import { GitHosts } from './git-hosts.ts';
import { addressesOf, hostOf } from './remotes.ts';
import { Standings } from './standings.ts';
import { Syncs } from './syncs.ts';
import { baseName, viewSync } from './views.ts';
import { Watching } from './watching.ts';

export type Caller = AgentActor | PersonActor;
export type CopySettings = Omit<Input<typeof updateCopy>, 'id'>;

export const agentOf = (caller: Caller) => (caller.kind === 'agent' ? { id: caller.agentId, name: caller.name } : null);

export function refusePaused(copy: Copy): void {
  if (copy.paused) throw new Refusal('wrong_state', 'The copy is paused. The person can resume it under Copies.');
}

/** Undefined leaves a setting alone, and an empty text clears it. */
const setting = (typed: string | undefined, check = (text: string) => text) =>
  typed ? check(typed) : typed === '' ? null : undefined;

/** What can be done to a copy once it is there: settings, syncs started and stopped, removal. */
@Injectable()
export class Copies {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly hosts: GitHosts,
    private readonly syncs: Syncs,
    private readonly standings: Standings,
    private readonly allowance: Allowance,
    private readonly watching: Watching,
  ) {}

  @Serves(syncNow)
  syncNow(caller: Caller, { copyId }: Input<typeof syncNow>) {
    return this.syncs.locked(caller, async () => {
      const copy = await this.standings.find(caller, copyId);
      refusePaused(copy);
      const open = await this.syncs.open(copyId);
      if (open?.state === 'waiting') await this.syncs.revise(copy, 'Looking again, as asked.');
      // A running sync may have picked its release before the one that the caller means came out.
      else if (open?.tip) this.watching.prompt(copy);
      const spent = !open && (await this.allowance.refusalFor(caller.personId));
      if (spent) throw spent;
      const sync = await this.syncs.start(copy, caller.kind, agentOf(caller));
      return { syncId: sync.id, ...viewSync(sync) };
    });
  }

  @Serves(cancelSync)
  cancel(caller: Caller, { id }: Input<typeof cancelSync>) {
    return this.syncs.locked(caller, async () => {
      const sync = (await this.db.em.findOne(Sync, { id, personId: caller.personId })) ?? notFound('sync');
      if (sync.endedAt) throw new Refusal('wrong_state', `This sync has already ended (${sync.state}).`);
      if (sync.branch) {
        throw new Refusal(
          'wrong_state',
          `This sync is already pushing ${sync.branch}. Close its pull request instead.`,
        );
      }
      await this.syncs.cancel(sync, 'cancelled', `Cancelled by ${agentOf(caller)?.name ?? 'the person'}.`);
      return viewSync(await this.db.em.findOneOrFail(Sync, id));
    });
  }

  @Serves(updateCopy)
  update(person: PersonActor, { id, ...settings }: Input<typeof updateCopy>) {
    return this.syncs.locked(person, async () => {
      const copy = await this.standings.find(person, id);
      await this.db.update(Copy, { id }, { ...(await this.fieldsFor(copy, settings)), setByPerson: true });
      const open = await this.syncs.open(id);
      if (settings.paused && open && !open.branch) await this.syncs.cancel(open, 'paused', 'The copy was paused.');
      else await this.syncs.revise(copy, "The copy's settings changed.");
      return this.standings.view(await this.standings.find(person, id));
    });
  }

  @Serves(removeCopy)
  remove(owner: { personId: string }, { id }: Input<typeof removeCopy>) {
    return this.syncs.locked(owner, async () => {
      await this.standings.find(owner, id);
      const open = await this.syncs.open(id);
      if (open) await this.syncs.cancel(open, 'cancelled', 'The copy was removed.');
      await this.db.em.nativeDelete(Copy, { id });
      return { ok: true } as const;
    });
  }

  /** Settings as they are stored. An upstream among them is taken as the person's choice. */
  async fieldsFor(
    copy: Pick<Copy, 'personId' | 'repo'> & Partial<Copy>,
    settings: CopySettings,
  ): Promise<EntityData<Copy>> {
    const { base, testEnv, resolver, acceptUntested, paused } = settings;
    const upstream = settings.upstream ? await this.upstreamAddress(copy, settings.upstream) : undefined;
    // A form sends back the base that it was shown, or none.
    const rebased = copy.base ? base && base !== baseName(copy.base) : base !== undefined;
    return {
      resolver,
      acceptUntested,
      paused,
      ...(upstream && { upstream, upstreamTrusted: true }),
      ...(rebased && { typedBase: setting(base), base: null, tip: null }),
      tagPattern: setting(settings.tagPattern, checkPattern),
      range: setting(settings.range, checkRange),
      testCommand: setting(settings.testCommand),
      installCommand: setting(settings.installCommand),
      testEnv: testEnv && this.vault.seal(JSON.stringify(testEnv)),
    };
  }

  /** An upstream typed as `owner/name` is on the copy's own host. */
  async upstreamAddress({ personId, repo }: Pick<Copy, 'personId' | 'repo'>, typed: string): Promise<string> {
    const hosts = await this.hosts.of(personId);
    const own = hostOf(hosts, repo);
    const { form, url } = parseRepo(typed);
    return addressesOf(typed, form === 'short' && own ? [own] : hosts)[0] ?? url;
  }
}
