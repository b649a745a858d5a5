import { describe, expect, inject, onTestFinished, test } from 'vitest';
import {
  CAP_REASON,
  divergeFrom,
  forkOwner,
  library,
  outcomesOf,
  plainFork,
  RESOLVED,
  usePlainHost,
} from '../support/forks.ts';
import { serveGit } from '../support/git-server.ts';
import { running } from '../support/graft.ts';

const graft = inject('graft');
const server = usePlainHost(graft);

/** A copy whose conflicts wait for the agent. Its tests skip npm's start unless they are to be detected. */
async function tracked(fork, settings: object = { testCommand: 'node test.js' }) {
  const owner = await forkOwner(graft, { forge: 'plain', baseUrl: server.url });
  const { copyId } = await owner.person.call('POST /copies', { repo: fork.repo, resolver: 'agent', ...settings });
  const explain = () => owner.agent.call('explain_stop', { copyId });
  return { ...owner, copyId, explain, first: await owner.settled(copyId) };
}

const branchNames = (fork) => Object.keys(fork.branches());

describe('a resolution', () => {
  test('that fails the tests moves nothing, and can be handed in again', async () => {
    const fork = plainFork(server);
    divergeFrom(fork);
    const { agent, copyId, resolve, conflicts, explain } = await tracked(fork);
    const [{ id }] = await conflicts(copyId);
    const marked = '<<<<<<< ours\nexports.cap = 30;\n=======\nexports.cap = 120;\n>>>>>>> theirs\n';
    expect(await agent.tool('submit_resolution', { id, content: marked })).toMatchObject({
      error: 'resolution_refused',
    });

    expect(await resolve(copyId, 'exports.cap = 999;\n')).toMatchObject({ state: 'stayed', reason: 'tests_failed' });
    expect(branchNames(fork)).toEqual(['main']);
    expect(await explain()).toMatchObject({
      tests: { output: expect.stringContaining('the cap is too high'), trace: { failedBefore: false } },
      next: { action: 'resolve' },
    });
    expect((await agent.call('get_conflict', { id })).failure).toContain('the cap is too high');

    expect(await resolve(copyId, RESOLVED)).toMatchObject({ state: 'moved', branch: 'graft/v2.0.0' });
    expect(await agent.tool('submit_resolution', { id, content: RESOLVED })).toMatchObject({ error: 'wrong_state' });
  });

  test("that a later change's test shows to be wrong is opened again", async () => {
    const fork = plainFork(server);
    fork.change(CAP_REASON, { 'retry.js': 'exports.cap = 30;\n' });
    fork.change('Test our cap', { 'test.js': library['test.js'].replace('300', '30') });
    fork.push();
    fork.release('v2.0.0', { 'retry.js': 'exports.cap = 120;\n' });
    const { copyId, resolve, conflicts } = await tracked(fork);

    const emptied = await resolve(copyId, 'exports.cap = 120;\n');
    expect([emptied.state, outcomesOf(emptied)[0]]).toEqual(['stayed', 'Pin the cap to 30 seconds: dropped']);
    expect(await conflicts(copyId)).toMatchObject([{ path: 'retry.js' }, { path: 'test.js', kind: 'tests' }]);
    expect(await resolve(copyId, RESOLVED)).toMatchObject({ state: 'moved' });
  });

  test('that turns the test script into `true` waits for the person, whose no opens the conflict again', async () => {
    const fork = plainFork(server);
    const manifest = fork.read({ commit: 'fork' }, 'package.json');
    fork.change('Rename the package', { 'package.json': manifest.replace('"retry"', '"our-retry"') });
    fork.push();
    fork.release('v2.0.0', {
      'package.json': manifest.replace('"retry"', '"retry2"'),
      'retry.js': 'exports.cap = 999;\n',
    });
    const { person, agent, copyId, resolve, settled, conflicts, explain } = await tracked(fork, {});

    const { state, actionId } = await resolve(
      copyId,
      manifest.replace('"retry"', '"our-retry2"').replace('node test.js', 'true'),
    );
    expect([state, (await explain()).next.action]).toEqual(['waiting', 'person']);
    expect((await person.call(`GET /actions/${actionId}`)).listing.text).toContain('+    "test": "true"');
    expect((await agent.rest.send(`POST /actions/${actionId}/answer`, { choice: 'allow' })).status).toBe(403);

    await person.answer(actionId, 'deny');
    expect(await settled(copyId)).toMatchObject({ state: 'waiting' });
    expect(await conflicts(copyId)).toMatchObject([{ path: 'package.json' }]);
    expect(branchNames(fork)).toEqual(['main']);
  });

  test('of a large file is read in parts and handed in by its hunks', async () => {
    const big = (cap) => `${'// a line of é padding\n'.repeat(3000)}exports.cap = ${cap};\n`;
    const fork = plainFork(server, { 'retry.js': big(240) });
    fork.change(CAP_REASON, { 'retry.js': big(30) });
    fork.push();
    fork.release('v2.0.0', { 'retry.js': big(120) });
    const { agent, copyId, conflicts, settled } = await tracked(fork);
    const [{ id }] = await conflicts(copyId);

    const { release, hunks, parts } = await agent.call('get_conflict', { id });
    expect([release, hunks]).toMatchObject([undefined, [{ changed: 'exports.cap = 30;\n' }]]);
    let whole = '';
    for (let part = 1; part <= parts.release; part++) {
      whole += (await agent.call('get_conflict', { id, version: 'release', part })).release;
    }
    expect(whole).toBe(big(120));

    await agent.call('submit_resolution', { id, hunks: ['exports.cap = 31;\n'] });
    const sync = await settled(copyId);
    fork.branches();
    expect(fork.read(sync, 'retry.js')).toBe(big(31));
  });
});

test('one sync reports every stop, and runs again on the last answer', async () => {
  const latin1 = (text) => Buffer.from(`café ${text}\r\n`, 'latin1');
  const fork = plainFork(server, { 'logo.png': Buffer.of(0, 1), 'menü.txt': latin1('one') });
  fork.change('Use our logo', { 'logo.png': Buffer.of(0, 2) });
  fork.change('Reword the readme', { 'README.md': 'Ours.\n' });
  fork.change('Change the menu', { 'menü.txt': latin1('ours') });
  fork.push();
  fork.release('v2.0.0', { 'logo.png': Buffer.of(0, 3), 'README.md': null, 'menü.txt': latin1('theirs') });
  const { agent, copyId, settled } = await tracked(fork);
  const { conflicts, questions } = await agent.rest.call(`GET /conflicts?copyId=${copyId}`);
  expect([...conflicts, ...questions].map(({ path }) => path)).toEqual(['README.md', 'menü.txt', 'logo.png']);
  expect(await agent.call('get_conflict', { id: conflicts[0].id })).toMatchObject({
    changed: 'Ours.\n',
    release: null,
  });

  await agent.call('answer_question', { id: questions[0].id, option: 'ours' });
  expect(await agent.call('submit_resolution', { id: conflicts[0].id, delete: true })).toMatchObject({ remaining: 1 });
  expect((await settled(copyId)).state).toBe('waiting');
  await agent.rest.call(`POST /conflicts/${conflicts[1].id}/resolution`, { content: 'café both\n' });
  const sync = await settled(copyId);
  fork.branches();
  expect([fork.file(sync, 'logo.png'), fork.file(sync, 'menü.txt')]).toEqual([Buffer.of(0, 2), latin1('both')]);
  expect(outcomesOf(sync)[1]).toBe('Reword the readme: dropped');
});

describe('the tests', () => {
  test("find neither Graft's data folder nor its database", async () => {
    const { port } = new URL(running(graft).databaseUrl);
    const probe = `
      console.log('data folder:', require('node:fs').existsSync(process.env.DATA) ? 'found' : 'absent');
      const socket = require('node:net').connect(${port}, '127.0.0.1');
      socket.on('connect', () => { console.log('database: found'); socket.destroy(); });
      socket.on('error', () => console.log('database: absent'));`;
    const fork = plainFork(server, { 'test.js': probe });
    fork.release('v2.0.0', { 'README.md': 'Two.\n' });
    const { person, first } = await tracked(fork, { testCommand: 'node test.js', testEnv: { DATA: graft.dataDir } });
    const { tests } = await person.call(`GET /syncs/${first.id}`);
    expect(tests.log).toMatch(/data folder: absent\ndatabase: absent/);
  });

  test('are asked of the person when there are none, and a resolution is never taken without them', async () => {
    const fork = plainFork(server, { 'package.json': null });
    fork.change(CAP_REASON, { 'retry.js': 'exports.cap = 30;\n' });
    fork.push();
    fork.release('v2.0.0', { 'README.md': 'Two.\n' });
    const { person, copyId, first, settled, sync, resolve } = await tracked(fork, { upstream: fork.upstream });
    expect(first.state).toBe('waiting');
    await person.answer(first.actionId);
    expect(await settled(copyId)).toMatchObject({ state: 'moved', release: 'v2.0.0' });

    fork.release('v3.0.0', { 'retry.js': 'exports.cap = 120;\n' });
    await sync(copyId);
    const { state, actionId } = await resolve(copyId, RESOLVED);
    expect(state).toBe('waiting');
    expect((await person.send(`POST /actions/${actionId}/answer`, { choice: 'allow' })).status).toBe(400);
    await person.call(`PATCH /copies/${copyId}`, { testCommand: 'node test.js' });
    expect(await settled(copyId)).toMatchObject({ state: 'moved', release: 'v3.0.0' });
    expect((await person.call('GET /actions')).items).toEqual([]);
  });

  test('that failed before the move are said to have, and are not run again for an agent', async () => {
    const fork = plainFork(server, { 'test.js': 'throw new Error("broken " + Math.random());\n' });
    fork.release('v2.0.0', { 'README.md': 'Two.\n' });
    const { copyId, sync, explain } = await tracked(fork);
    const { why, tests, next } = await explain();
    expect([why, next.action]).toEqual([expect.stringContaining('failed before the move too'), 'person']);

    expect(await sync(copyId)).toMatchObject({ state: 'stayed', reason: 'tests_failed' });
    expect((await explain()).tests.output).toBe(tests.output);
  });

  test('that were stopped at a limit are not run again for an agent either', async () => {
    const fork = plainFork(server);
    fork.release('v2.0.0', { 'README.md': 'Two.\n' });
    const { copyId, sync, explain } = await tracked(fork, { testCommand: 'yes $(date +%N)' });
    const { why, tests } = await explain();
    expect(why).toContain('printed more than');
    await sync(copyId);
    expect((await explain()).tests).toEqual(tests);
  });

  test('that fail are put down to nothing when an earlier commit cannot reach its packages', async () => {
    const notAllowed = await serveGit(server.root);
    onTestFinished(notAllowed.close);
    const fork = plainFork(server, { 'get.js': `fetch('${notAllowed.url}').then(({ ok }) => process.exit(+!ok));\n` });
    fork.release('v2.0.0', { 'get.js': '', 'retry.js': 'exports.cap = 999;\n' });
    const { first, explain } = await tracked(fork, {
      testCommand: 'node test.js',
      installCommand: ': npm; node get.js',
    });
    expect(first).toMatchObject({ state: 'stayed', reason: 'tests_failed' });
    expect((await explain()).tests.trace).toBeUndefined();
  });

  test('that one of 30 changes breaks name it, and a resolution fixes it', async () => {
    const loadAll =
      "for (const name of require('node:fs').readdirSync('.')) if (/^ours/.test(name)) require('./' + name);\n";
    const fork = plainFork(server, {
      'test.js': loadAll,
      'retry.js': `${library['retry.js']}exports.wait = () => {};\n`,
    });
    for (let at = 1; at <= 30; at++) {
      fork.change(`Add part ${at}`, { [`ours${at}.js`]: at === 17 ? "require('./retry.js').wait();\n" : `// ${at}\n` });
    }
    fork.push();
    fork.release('v2.0.0', { 'retry.js': `${library['retry.js']}exports.pause = () => {};\n` });
    const { copyId, first, explain, conflicts, resolve } = await tracked(fork);

    expect(first).toMatchObject({ state: 'stayed', summary: expect.stringContaining('"Add part 17"') });
    expect((await explain()).tests.trace).toMatchObject({ failedBefore: false, change: { subject: 'Add part 17' } });
    expect(await conflicts(copyId)).toMatchObject([{ path: 'ours17.js', kind: 'tests' }]);

    const fixed = await resolve(copyId, "require('./retry.js').pause();\n");
    expect(fixed.state).toBe('moved');
    expect(outcomesOf(fixed).filter((line) => !line.endsWith('kept'))).toEqual(['Add part 17: rewritten']);
  });
});
