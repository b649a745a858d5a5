import { copyStatus, trackChange } from '../../proto/copies.ts';
import { Refusal } from '../../proto/errors.ts';
import { createGitHost } from '../../proto/git-hosts.ts';
import { conflictView, getConflict, listPendingConflicts, submitResolution } from '../../proto/stops.ts';
import type { SyncState, SyncView } from '../../proto/syncs.ts';
import type { Agent } from './agent.ts';
import type { Cast } from './cast.ts';
import { type Fork, resolution } from './fork.ts';
import { say } from './narration.ts';

/** Waits while the copy's sync runs, which must leave it in this state. */
async function syncAt(agent: Agent, copyId: string, state: SyncState): Promise<SyncView> {
  for (;;) {
    const { copy, syncs } = await agent.call(copyStatus, { copyId, waitSeconds: 20 });
    const [sync] = syncs;
    if (sync?.state === state) return sync;
    if (sync?.state !== 'running') throw new Refusal('wrong_state', copy.summary);
  }
}

const settingsIn = (file?: string | null) => file?.split('\n').slice(0, 2).join(' ');

async function resolve(agent: Agent, copyId: string): Promise<void> {
  const { conflicts } = await agent.call(listPendingConflicts, { copyId });
  for (const { id, path, subject } of conflicts) {
    say.call(getConflict.name, `"${subject}" conflicts in ${path}.`);
    const { before, changed, release, reason } = conflictView.parse(await agent.call(getConflict, { id }));
    const versions = Object.entries({ before, yours: changed, release });
    for (const [side, file] of versions) say.result(`${side.padEnd(10)} ${settingsIn(file)}`);
    say.result(`${'reason'.padEnd(10)} ${reason.split('\n\n')[1]}`);

    say.call(submitResolution.name, "The agent keeps your cap and takes the release's growth.");
    await agent.call(submitResolution, { id, content: resolution });
    say.result(`${'resolved'.padEnd(10)} ${settingsIn(resolution)}`);
  }
}

/** The second job: a fork is carried onto its upstream's next release, through a conflict. */
export async function playCarrying({ agent, person, consoleUrl, watched }: Cast, fork: Fork): Promise<void> {
  say.heading('2. Carry a fork onto its next release');
  await person.call(createGitHost, { forge: 'plain', baseUrl: fork.hostUrl });

  say.call(trackChange.name, 'Your fork of a small library has three changes of its own.');
  const { copyId, message } = await agent.call(trackChange, { repo: fork.url });
  if (!copyId) throw new Refusal('wrong_state', message);
  const { from, release } = await syncAt(agent, copyId, 'waiting');
  say.detail(`Graft found its upstream: the fork sits on ${from}, and ${release} is out.`);
  await resolve(agent, copyId);

  say.call(copyStatus.name, "Graft runs the fork's tests in a jail, on the very tree that it will push.");
  const { id, changes, branch } = await syncAt(agent, copyId, 'moved');
  for (const { outcome, subject, note } of changes) {
    say.result(`${outcome.padEnd(10)} ${subject}`);
    if (note) say.detail(`${''.padEnd(10)} ${note}`);
  }
  say.done(`The tests passed, and Graft pushed ${branch}. Your main is untouched until you merge it.`);
  say.detail(await fork.git('log', '--first-parent', '--format=%h %s', `main..${branch}`));
  if (watched) say.result(`Its steps and test log: ${consoleUrl}/syncs/${id}`);
}
