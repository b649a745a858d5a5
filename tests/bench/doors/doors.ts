import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { adminOf, allow, rest } from '../../support/callers.ts';
import { aimedAt, capabilitiesOf, sendTo } from '../../support/capabilities.ts';
import { serveGit } from '../../support/git-server.ts';
import { startGitea } from '../../support/gitea.ts';
import { graftCommand, running } from '../../support/graft.ts';
import { oneOfEverything } from '../../support/one-of-everything.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { load, median, memoryOf, table, timed, times } from '../measure.ts';
import { wireClient } from '../wire-client.ts';
import { changes } from './changes.ts';
import { CROWD, crowd } from './crowd.ts';

const pagesOf = ({ agentId, actionId, connectionId, toolId, jobId, copyId, syncs, conflicts }) => [
  ...['agents', `agents/${agentId}`, 'actions', `actions/${actionId}`, 'connections', `connections/${connectionId}`],
  ...[`tools/${toolId}`, `jobs/${jobId}`, 'copies', `copies/${copyId}`, `syncs/${syncs}`, `conflicts/${conflicts}`],
  ...['', '/account', '/model', '/usage', '/git-hosts', '/github', '/webhook'].map((part) => `settings${part}`),
];

/** Every route, tool, page and command: its name, how often to run it, and what gives one run, ready to be timed. */
async function everyDoor(graft, owner, host) {
  const { person, agent, ids, fork } = owner;
  const [admin, client] = [await adminOf(graft), await wireClient(`${graft.url}/mcp`, agent.token)];
  const prepared = changes({ graft, owner, host });
  const doors = [['MCP `tools/list`', 9, () => () => client.request('tools/list')]];
  const untimed = [];

  for (const capability of await capabilitiesOf(graft)) {
    const { name, method, forAdmins, forPersons, open, isTool } = capability;
    const read = () => ({
      ...aimedAt(owner, capability).input,
      waitSeconds: 0,
      ...(name === 'find_tool' && { query: 'list notes' }),
    });
    const [prepare, runs] = method === 'GET' ? [read, 9] : [prepared[name], 3];
    if (!prepare) {
      untimed.push(name);
      continue;
    }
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

  for (const path of pagesOf(ids)) {
    async function visit() {
      const page = await fetch(`${graft.url}/${path}`, { headers: { cookie: person.cookie }, redirect: 'error' });
      if (!page.ok) throw new Error(`/${path} answered ${page.status}`);
      await page.text();
    }
    doors.push([`Page \`/${path.replace(/[\da-f-]{36}/, ':id')}\``, 9, () => visit]);
  }

  const commands = {
    '--help': () => [],
    record: () => ['--base', 'v1.0.0'],
    status: () => [],
    doctor: () => [],
    backup: () => [join(scratchFolder(), 'backup')],
  };
  fork.on('fork');
  const options = { cwd: fork.dir, env: { ...graft.settings, GRAFT_URL: graft.url, GRAFT_TOKEN: agent.token } };
  for (const [name, args] of Object.entries(commands))
    doors.push([`CLI \`${name}\``, 3, () => () => execFileSync(graftCommand, [name, ...args()], options)]);
  return { doors, untimed, client };
}

async function timeAll(graft, owner, host) {
  const { doors, untimed, client } = await everyDoor(graft, owner, host);
  const figures = new Map();
  const call = () => client.call('notes__list_notes');
  await load(call);
  figures.set('A compiled tool by MCP, one at a time', (await load(call, { width: 1 })).p50);
  for (const [name, runs, ready] of doors) {
    const taken = [];
    for (let run = 0; run < runs; run++) taken.push((await timed(await ready())).ms);
    figures.set(name, median(taken));
  }
  figures.set('Memory of all processes afterwards, MB', memoryOf(running(graft).pid));
  await client.close();
  await graft.end();
  figures.set('A warm start, to `Graft is ready`', (await timed(graft.start)).ms);
  return { figures, untimed };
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
    const small = await timeAll(graft, owner, host);
    console.error('Making the large install takes several minutes…');
    await crowd(graft, owner);
    const large = await timeAll(graft, owner, host);
    const rows = [...small.figures].map(([name, ms]) => [
      name,
      ms,
      large.figures.get(name),
      times(large.figures.get(name) / ms),
    ]);
    table(`Every door, new and with ${JSON.stringify(CROWD)}`, ['Door', 'New, ms', 'Large, ms', 'Ratio'], rows);
    console.log(`\nNot timed, as each needs an outside party or a state of its own: ${small.untimed.join(', ')}.`);
  } finally {
    await stop();
  }
}
