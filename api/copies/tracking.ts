import type { EntityData } from '@mikro-orm/core';
import { Injectable } from '@nestjs/common';
import { parseRepo, sameRepo } from '../../core/git/address.ts';
import { holdMs, type Input } from '../../proto/capability.ts';
import { createCopy, personSettings, type Tracked, trackChange } from '../../proto/copies.ts';
import { isRefusal, Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { awaiting } from '../actions/views.ts';
import { Database } from '../database/database.ts';
import { Notices } from '../database/notices.ts';
import type { AgentActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { invalidField, notFound } from '../platform/input.ts';
import { Caches } from './caches.ts';
import { agentOf, type Caller, Copies, type CopySettings } from './copies.ts';
import { Copy, Sync } from './entities.ts';
import { GitHosts } from './git-hosts.ts';
import { addressesOf, hostOf, Remotes } from './remotes.ts';
import { Syncs } from './syncs.ts';

type Request = Input<typeof createCopy>;
type Place = Pick<Copy, 'personId' | 'repo' | 'repoKey' | 'name' | 'branch'>;

/** To a caller, `unauthenticated` would mean that its own token is bad, and not the git host's. */
const forCaller = (error: unknown) =>
  isRefusal(error, 'unauthenticated') ? new Refusal('forbidden', error.message) : error;

/** Makes a repository's branch a copy. What takes a fetch to find out is left to its first sync. */
@Injectable()
export class Tracking {
  constructor(
    private readonly db: Database,
    private readonly notices: Notices,
    private readonly hosts: GitHosts,
    private readonly remotes: Remotes,
    private readonly caches: Caches,
    private readonly copies: Copies,
    private readonly syncs: Syncs,
  ) {}

  @Serves(trackChange)
  trackChange(agent: AgentActor, request: Input<typeof trackChange>) {
    return this.track(agent, request);
  }

  @Serves(createCopy)
  async track(caller: Caller, { repo, branch, ...settings }: Request): Promise<Tracked> {
    const reserved = Object.keys(settings).find((name) => name in personSettings.shape || name === 'paused');
    if (caller.kind === 'agent' && reserved) {
      throw new Refusal('forbidden', `Only the person can set ${reserved}, under Copies. Leave it out.`);
    }
    const hosts = await this.hosts.of(caller.personId);
    const addresses = addressesOf(repo, hosts);
    const covered = addresses.filter((url) => hostOf(hosts, url));
    if (covered.length === 0) {
      const { origin, path } = parseRepo(repo);
      return this.hosts.request(caller, origin, path);
    }
    const found = await this.lookUp(caller, covered, branch).catch((error: unknown) => {
      if (!isRefusal(error, 'credential_missing') || !error.details.baseUrl) throw error;
      return this.hosts.request(caller, String(error.details.baseUrl), String(error.details.repo), error.message);
    });
    if ('actionId' in found) return found;
    const { place, parent } = found;
    const fields = await this.copies.fieldsFor(place, settings);
    const upstream = typeof fields.upstream === 'string' ? fields.upstream : parent;
    const upstreamTrusted = caller.kind === 'person' || Boolean(upstream && parent && sameRepo(upstream, parent));
    const first = await this.syncs.locked(caller, () =>
      this.save(caller, place, settings, {
        ...fields,
        upstream,
        upstreamTrusted,
        setByPerson: caller.kind === 'person',
      }),
    );
    return 'message' in first ? first : this.outcome(caller, first);
  }

  /** Finds the repository among the addresses that it could have, and the branch in it. */
  private async lookUp({ personId }: Caller, addresses: string[], typedBranch?: string) {
    const cache = await this.caches.forListing();
    const looks = await Promise.allSettled(
      addresses.map(async (repo) => {
        const { remote, forge } = await this.remotes.origin(personId, repo);
        const [parent, refs] = await Promise.all([forge.parent(), cache.listRefs(remote)]);
        return { repo, parent, refs };
      }),
    );
    const [found, other] = looks.flatMap((look) => (look.status === 'fulfilled' ? look.value : []));
    if (!found) {
      const errors = looks.flatMap((look) => (look.status === 'rejected' ? look.reason : []));
      throw forCaller(errors.find((error) => !isRefusal(error, 'not_found')) ?? errors[0]);
    }
    if (other) throw invalidField('repo', `Both ${found.repo} and ${other.repo} exist. Give the whole address.`);

    const { repo, parent, refs } = found;
    const names = refs.branches.map(({ name }) => name);
    const branch = typedBranch?.replace(/^refs\/heads\//, '') || refs.defaultBranch || (names.length === 1 && names[0]);
    if (!branch || !names.includes(branch)) {
      const lack = branch ? `no branch ${branch}` : 'no default branch';
      const next = names.length > 0 ? `Name one, such as ${names.slice(0, 5).join(', ')}.` : 'Push one first.';
      throw invalidField('branch', `${repo} has ${lack}. ${next}`);
    }
    const { key: repoKey, path: name } = parseRepo(repo);
    return { place: { personId, repo, repoKey, name, branch }, parent };
  }

  /** Gives the first sync, or the answer for a copy that is tracked already. */
  private async save(
    caller: Caller,
    place: Place,
    settings: CopySettings,
    fields: EntityData<Copy>,
  ): Promise<Sync | Tracked> {
    const { personId, repoKey, branch } = place;
    let copy = await this.db.em.findOne(Copy, { personId, repoKey, branch });
    if (copy && (copy.base || (caller.kind === 'agent' && copy.setByPerson))) {
      if (caller.kind === 'agent') refuseChanges(copy, settings, fields);
      else await this.copies.update(caller, { id: copy.id, ...settings });
      const message = `${copy.name} is already tracked. Call status, or sync_now.`;
      return { copyId: copy.id, syncId: (await this.syncs.open(copy.id))?.id, message };
    }
    if (!copy && (await this.db.em.count(Copy, { personId })) >= limits.copies.perPerson) {
      throw new Refusal('limit_reached', `You have ${limits.copies.perPerson} copies. Remove one first.`);
    }
    copy ??= await this.db.create(Copy, {
      ...place,
      approved: [],
      resolver: caller.kind === 'agent' ? 'agent' : 'model',
    });
    // A yes to an upstream holds while it is the same one.
    const stillTrusted = copy.upstreamTrusted && copy.upstream === fields.upstream;
    await this.db.update(Copy, { id: copy.id }, { ...fields, upstreamTrusted: stillTrusted || fields.upstreamTrusted });
    await this.syncs.revise(copy, "The copy's settings changed.");
    return this.syncs.start(copy, caller.kind, agentOf(caller));
  }

  /** Holds until the first sync knows what the copy sits on and whether a newer release is out. */
  private async outcome(caller: Caller, { id, copyId }: Sync): Promise<Tracked> {
    const read = async () => (await this.db.em.findOne(Sync, id, { exclude: ['changes'] })) ?? notFound('copy');
    const sync = await this.notices.until(
      `copy:${copyId}`,
      holdMs(),
      read,
      (now) => now.state !== 'running' || now.counted,
    );
    if (sync.error && !sync.base && !(await this.db.em.count(Sync, { copyId, base: { $ne: null } }))) {
      await this.copies.remove(caller, { id: copyId });
      throw forCaller(new Refusal(sync.error, sync.summary));
    }
    if (sync.actionId) return { ...awaiting({ id: sync.actionId }, 'call status'), copyId, syncId: id };
    if (sync.state === 'current') return { copyId, message: sync.summary };
    return { copyId, syncId: id, message: `${sync.summary} Call status with waitSeconds to follow the sync.` };
  }
}

function refuseChanges(copy: Copy, { upstream, base }: CopySettings, fields: EntityData<Copy>): void {
  const changed = Object.entries({
    upstream: upstream && !(copy.upstream && sameRepo(String(fields.upstream), copy.upstream)),
    base: base && ![copy.typedBase, copy.base?.tag, copy.base?.commit].includes(base),
    tagPattern: fields.tagPattern && fields.tagPattern !== copy.tagPattern,
    range: fields.range && fields.range !== copy.range,
  }).find(([, differs]) => differs);
  if (!changed) return;
  const message = `${copy.name} is already tracked, and only the person can change its ${changed[0]}, under Copies.`;
  throw new Refusal('forbidden', message, { copyId: copy.id });
}
