import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Approval } from '../../core/git/types.ts';
import type { ActionPrompt } from '../../proto/actions.ts';
import { personSettings } from '../../proto/copies.ts';
import { limits } from '../../proto/limits.ts';
import { Actions } from '../actions/actions.ts';
import { type Answer, type Ask, allowOrDeny } from '../actions/kind.ts';
import { Database } from '../database/database.ts';
import { Settings } from '../persons/settings.ts';
import { invalidField, parseInput } from '../platform/input.ts';
import { Copy, Sync } from './entities.ts';
import { allowHostField } from './git-hosts.ts';
import { Stops } from './stops.ts';
import { Syncs, syncWorkflow, type Turn } from './syncs.ts';

const ofSync = z.object({ syncId: z.string() });
const upstreamData = ofSync.extend({ upstream: z.string() });
const testsData = ofSync.extend({ clean: z.boolean() });
const editsData = ofSync.extend({ keys: z.array(z.string()), decisions: z.array(z.string()) });

type Applies<Data> = (sync: Sync, answer: Answer<Data>) => Promise<unknown>;
type Waits<Data> = (sync: Sync, data: Omit<Data, 'syncId'>, why: string, prompt: ActionPrompt) => Promise<Turn>;

/** What a sync asks of the person alone, since no agent may decide it. */
@Injectable()
export class SyncActions {
  private readonly askUpstream: Waits<z.infer<typeof upstreamData>>;
  private readonly askTests: Waits<z.infer<typeof testsData>>;
  private readonly askEdits: Waits<z.infer<typeof editsData>>;

  constructor(
    private readonly db: Database,
    private readonly actions: Actions,
    private readonly settings: Settings,
    private readonly syncs: Syncs,
    private readonly stops: Stops,
  ) {
    this.askUpstream = this.define('upstream', upstreamData, async (sync, { data, choice, fields, admin }) => {
      if (choice === 'deny')
        return this.syncs.stay(sync, 'denied', `The person refused ${data.upstream} as the upstream.`);
      await this.settings.admitAddresses([data.upstream], admin && fields.allowHost === true);
      return this.db.update(Copy, { id: sync.copyId, upstream: data.upstream }, { upstreamTrusted: true });
    });

    this.askTests = this.define('tests', testsData, async (sync, { data, choice, fields }) => {
      if (choice === 'deny')
        return this.syncs.stay(sync, 'no_tests', 'The copy has no tests, and the person set none.');
      const { testCommand, installCommand } = parseInput(personSettings, fields);
      if (!testCommand && !data.clean) throw invalidField('testCommand', 'A resolution is accepted only with tests.');
      const settings = testCommand
        ? { testCommand, installCommand: installCommand || undefined }
        : { acceptUntested: true };
      return this.db.update(Copy, { id: sync.copyId }, settings);
    });

    this.askEdits = this.define('resolution', editsData, async (sync, { data, choice }) => {
      if (choice === 'deny') {
        await this.syncs.record(sync, { modelFailures: sync.modelFailures + 1 });
        return this.stops.reopen(sync, data.decisions, 'The person did not approve what it did to the tests or CI.');
      }
      const { approved } = await this.db.em.findOneOrFail(Copy, sync.copyId);
      return this.db.update(Copy, { id: sync.copyId }, { approved: [...approved, ...data.keys] });
    });
  }

  async forUpstream(sync: Sync, copy: Copy, upstream: string): Promise<Turn> {
    const toAllow = await this.settings.hostsToAllow([upstream]);
    return this.askUpstream(sync, { upstream }, 'Waiting for the person to confirm the upstream.', {
      title: `Follow ${upstream} as the upstream of ${copy.name}`,
      allows:
        "Its releases, with their tests and CI files, will be brought into your copy. Neither the forge nor the copy's manifest names it as the upstream.",
      facts: [...factsOf(copy), { label: 'Upstream', value: upstream }],
      fields: toAllow.map(allowHostField),
      choices: allowOrDeny('Follow it'),
    });
  }

  /** A carry is `clean` when it needed no resolution and no answer. */
  forTests(sync: Sync, copy: Copy, clean: boolean): Promise<Turn> {
    return this.askTests(sync, { clean }, 'Graft found no tests. Waiting for the person to set some.', {
      title: `Set tests for ${copy.name}`,
      allows: clean
        ? 'Graft moves a copy only if its tests pass, and found none. Give a command, or leave it empty to accept untested carries that need no resolution.'
        : 'Graft found no tests, and this carry holds a resolution, which is accepted only when tests check it.',
      facts: factsOf(copy),
      fields: [
        { name: 'testCommand', label: 'Test command', type: 'text', hint: 'Such as npm test' },
        { name: 'installCommand', label: 'Install command', type: 'text', hint: 'Detected if left empty' },
      ],
      choices: allowOrDeny('Continue'),
    });
  }

  forEdits(sync: Sync, copy: Copy, edits: Approval[], diff: string): Promise<Turn> {
    const data = { keys: edits.map(({ key }) => key), decisions: edits.map(({ decision }) => decision) };
    const paths = [...new Set(edits.map(({ path }) => path))].join(', ');
    const { textLength } = limits.request;
    const text = diff.length > textLength ? `${diff.slice(0, textLength)}\n[The rest is too long to show.]` : diff;
    return this.askEdits(sync, data, `Waiting for the person to approve a resolution's edit to ${paths}.`, {
      title: `Approve a resolution's edit to ${paths} in ${copy.name}`,
      allows:
        'The tests then run with this edit, and the copy moves if they pass. An edit here can make them pass by checking less.',
      facts: [...factsOf(copy), ...edits.map(({ path, why }) => ({ label: path, value: why }))],
      listing: { label: 'From the release to what would be tested', text },
      fields: [],
      choices: allowOrDeny('Approve'),
    });
  }

  /** Defines a kind whose answer resumes its sync, and gives the function that makes a sync wait on one. */
  private define<Data extends { syncId: string }>(
    name: string,
    data: z.ZodType<Data>,
    apply: Applies<Data>,
  ): Waits<Data> {
    const ask: Ask<Data> = this.actions.define({
      name,
      data,
      apply: async (answer) => {
        const sync = await this.db.em.findOneOrFail(Sync, answer.data.syncId);
        await apply(sync, answer);
        await this.syncs.revise({ id: sync.copyId, personId: sync.personId }, 'The person answered.');
        return { copyId: sync.copyId };
      },
    });
    return (sync, own, why, prompt) =>
      this.syncs.ifCurrent(sync, async () => {
        const data = { ...own, syncId: sync.id } as Data;
        const action = await ask({
          personId: sync.personId,
          agent: sync.agent ?? undefined,
          subject: JSON.stringify(data),
          data,
          prompt,
          concerns: sync.id,
          waiter: syncWorkflow(sync),
          neverExpires: true,
        });
        return this.syncs.wait(sync, why, action);
      });
  }
}

const factsOf = ({ repo, branch }: Copy) => [{ label: 'Copy', value: `${repo} (${branch})` }];
