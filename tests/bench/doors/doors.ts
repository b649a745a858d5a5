import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { queues } from '../../../proto/workflows.ts';
import { adminOf, allow, newPerson, rest } from '../../support/callers.ts';
import { aimedAt, capabilitiesOf, sendTo } from '../../support/capabilities.ts';
import { serveGit } from '../../support/git-server.ts';
import { startGitea } from '../../support/gitea.ts';
import { graftCommand, running, withTemporal } from '../../support/graft.ts';
import { oneOfEverything } from '../../support/one-of-everything.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { load, median, medianMs, memoryOf, table, timed, times, untilIdle } from '../measure.ts';
import { wireClient } from '../wire-client.ts';
import { changes } from './changes.ts';
import { CROWD, crowd } from './crowd.ts';
import { startParties } from './parties.ts';

const pagesOf = ({ agentId, actionId, connectionId, toolId, jobId, copyId, syncs, conflicts, authorizations }) => [
  ...['agents', `agents/${agentId}`, 'actions', `actions/${actionId}`, 'connections', `connections/${connectionId}`],
  ...[`tools/${toolId}`, `jobs/${jobId}`, 'copies', `copies/${copyId}`, `syncs/${syncs}`, `conflicts/${conflicts}`],
  ...['', '/account', '/model', '/usage', '/git-hosts', '/github', '/webhook'].map((part) => `settings${part}`),
  ...['sign-in', 'sign-up', `connect/${authorizations}`, 'settings/persons', 'settings/network'],
];

const command = ({ settings, url }, args, env?, cwd?) =>
  execFileSync(graftCommand, args, { cwd, env: { ...settings, GRAFT_URL: url, ...env } });

/** Every route, tool, page and command: its name, how often to run it, and what gives one run, ready to be timed. */
async function everyDoor({ graft, owner, host, parties }) {
  const { person, agent, ids, fork } = owner;
  const [admin, client] = [await adminOf(graft), await wireClient(`${graft.url}/mcp`, agent.token)];
  const prepared = { ...changes({ graft, owner, host }), ...parties.changes };
  const doors = [['MCP `tools/list`', 9, () => () => client.request('tools/list')]];

  for (const capability of await capabilitiesOf(graft)) {
    const { name, method, forAdmins, forPersons, open, isTool } = capability;
    const read = () => ({
      ...aimedAt(owner, capability).input,
      waitSeconds: 0,
      ...(name === 'find_tool' && { query: 'list notes' }),
    });
    const [prepare, runs] = method === 'GET' ? [read, 9] : [prepared[name], 3];
    if (!prepare) throw new Error(`Add ${name} to tests/bench/doors/changes.ts`);
    async function byRest() {
      const { as = forAdmins ? admin : forPersons || open ? person : agent.rest, ...input } = await prepare();
      const caller = name === 'sign_up' ? rest(graft) : as;
      return async () => {
        const { status, body } = await sendTo(caller, capability, input);
        if (status !== 200) throw new Error(`${name}: ${JSON.stringify(body)}`);
      };
    }
    doors.push([`REST \`${name}\``, runs, byRest]);
    if (isTool) doors.push([`MCP \`${name}\``, runs, async () => client.call.bind(null, name, await prepare())]);
  }

  for (const [name, ready] of Object.entries(parties.oauth)) doors.push([name, 3, ready]);

  const { id: authorizations } = await prepared.deny_authorization();
  for (const path of pagesOf({ ...ids, authorizations })) {
    const { cookie = '' } = path.startsWith('sign-') ? {} : /persons|network/.test(path) ? admin : person;
    async function visit() {
      const page = await fetch(`${graft.url}/${path}`, { headers: { cookie }, redirect: 'error' });
      if (!page.ok) throw new Error(`/${path} answered ${page.status}`);
      await page.text();
    }
    doors.push([`Page \`/${path.replace(/[\da-f-]{36}/, ':id')}\``, 9, () => visit]);
  }

  const reconcile = () =>
    withTemporal(graft, ({ workflow }) =>
      workflow.execute('reconcile', { taskQueue: queues.main, workflowId: randomUUID() }),
    );
  doors.push(['A reconcile, which runs each minute', 3, () => reconcile]);

  const [backup, { email }] = [join(scratchFolder(), 'backup'), await newPerson(graft)];
  const commands = {
    '--help': () => [],
    record: () => ['--base', 'v1.0.0'],
    status: () => [],
    doctor: () => [],
    'reset-password': () => [email],
    backup: () => rmSync(backup, { force: true }) ?? [backup],
    restore: () => [backup],
  };
  fork.on('fork');
  for (const [name, args] of Object.entries(commands)) {
    const env = () => ({ GRAFT_TOKEN: agent.token, ...(name === 'restore' && { GRAFT_DATA_DIR: scratchFolder() }) });
    doors.push([`CLI \`${name}\``, 3, () => command.bind(null, graft, [name, ...args()], env(), fork.dir)]);
  }
  return { doors, client };
}

async function timeAll(setting) {
  const { graft } = setting;
  const { doors, client } = await everyDoor(setting);
  const figures = new Map();
  const call = () => client.call('notes__list_notes');
  // Making an install leaves work behind in Temporal and the worker.
  const { ms } = await timed(() => untilIdle(Object.values(running(graft).pids)));
  console.error(`Graft was at rest after ${Math.round(ms / 1000)} s.`);
  await load(call);
  const rounds = [];
  while (rounds.length < 5) rounds.push((await load(call, { width: 1 })).p50);
  figures.set('A compiled tool by MCP, one at a time', median(rounds));
  for (const [name, runs, ready] of doors) {
    const taken = [];
    for (let run = 0; run < runs; run++) taken.push((await timed(await ready())).ms);
    figures.set(name, median(taken));
  }
  figures.set('Memory of all processes afterwards, MB', memoryOf(running(graft).pid));
  await client.close();
  await graft.end();
  figures.set('A warm start, to `Graft is ready`', (await timed(graft.start)).ms);
  return figures;
}

/** Each door's median on a new install, and again once the same person has a large one. */
export async function doors({ graft }) {
  const { gitea, stop } = await startGitea();
  const root = scratchFolder();
  const host = { root, ...(await serveGit(root)) };
  try {
    await Promise.all([allow(graft, gitea.url), allow(graft, host.url)]);
    const owner = await oneOfEverything(graft, gitea);
    await owner.person.call('POST /git-hosts', { forge: 'plain', baseUrl: host.url });
    const parties = await startParties(graft, owner);
    const small = await timeAll({ graft, owner, host, parties });
    console.error('Making the large install takes several minutes…');
    await crowd(graft, owner);
    const large = await timeAll({ graft, owner, host, parties });
    await Promise.all([parties.stop(), graft.end()]);
    const rows = [...small].map(([name, ms]) => [name, ms, large.get(name), times(large.get(name) / ms)]);
    // Only at the end, since a new key signs everyone out.
    rows.push(['CLI `rotate-key`', '', await medianMs(3, () => command(graft, ['rotate-key'])), '']);
    table(`Every door, new and with ${JSON.stringify(CROWD)}`, ['Door', 'New, ms', 'Large, ms', 'Ratio'], rows);
  } finally {
    await stop();
  }
}
