import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { allow } from '../support/callers.ts';
import { builtCommand, graftWith, run } from '../support/command.ts';
import { divergeFrom, forkOwner, plainFork } from '../support/forks.ts';
import { serveGit } from '../support/git-server.ts';
import { scratchFolder } from '../support/scratch.ts';
import { Workshop } from '../support/workshop.ts';

const graft = inject('graft');

describe('graft record', () => {
  const record = (cwd: string, ...args: string[]) => run(process.execPath, [builtCommand, 'record', ...args], { cwd });
  const REASONED = 'Keep empty columns\n\nOur import reads them by position.\n\nDrop this once upstream can.';

  function checkout(...messages: string[]) {
    const work = new Workshop({ file: 'upstream\n' });
    work.git('tag', '-a', '-m', 'Release', 'v1.0.0');
    for (const message of messages) work.on('fork').commit(message, { file: message });
    return work;
  }

  test('lists each change with its reason and the trailers that count', async () => {
    const work = checkout(
      `${REASONED}\n\nForwarded: no\nbug: https://example.com/1\nSigned-off-by: A <a@example.com>\n`,
    );
    const { code, out } = await record(work.dir);
    expect(code).toBe(0);
    expect(out.slice(11)).toBe(
      'Keep empty columns\n    Our import reads them by position.\n\n    Drop this once upstream can.\n' +
        '    Bug: https://example.com/1\n    Forwarded: no\n\n1 change on v1.0.0.\n',
    );
  });

  test('fails when a body is missing, or holds only lines that read as trailers', async () => {
    const work = checkout(
      REASONED,
      'Bare \x1b[2J',
      'Signed\n\nSigned-off-by: A <a@example.com>',
      'Noted\n\nNote: it is slow.',
    );
    const { code, out } = await record(work.dir);
    expect([code, out.match(/NO REASON/g).length]).toEqual([1, 3]);
    expect(out).toContain('4 changes on v1.0.0, 3 with no reason');
    expect(out).not.toContain('\x1b');
  });

  test("takes neither the fork's own tags for a release, nor upstream's later commits for changes", async () => {
    const work = checkout("Upstream's own, unreleased");
    work.git('update-ref', 'refs/remotes/upstream/main', 'HEAD');
    work.commit(REASONED, { file: 'ours\n' });
    work.git('tag', 'v1.0.1');
    const { base, changes } = JSON.parse((await record(work.dir, '--json')).out);
    expect([base, changes.map(({ subject }) => subject)]).toEqual(['v1.0.0', ['Keep empty columns']]);
  });

  test('says what to do with no repository, no release or a wrong base', async () => {
    const work = new Workshop();
    work.git('tag', '-d', 'v1');
    const [outside, untagged, wrong] = await Promise.all([
      record(scratchFolder()),
      record(work.dir),
      record(work.dir, '--base', 'v9'),
    ]);
    expect(outside).toMatchObject({ code: 1, err: expect.stringContaining('Run this in your fork') });
    expect(untagged).toMatchObject({ code: 1, err: expect.stringContaining('name the release with --base') });
    expect(wrong).toMatchObject({ code: 1, err: expect.stringContaining('no tag or commit "v9"') });
  });
});

describe('graft status', () => {
  const status = (GRAFT_TOKEN: string, GRAFT_URL = graft.url) => graftWith({ GRAFT_URL, GRAFT_TOKEN })('status');

  test('shows each copy and what waits', async () => {
    const root = scratchFolder();
    const server = await serveGit(root);
    onTestFinished(server.close);
    await allow(graft, server.url);
    const { agent, settled } = await forkOwner(graft, { forge: 'plain', baseUrl: server.url });
    const fork = plainFork({ ...server, root });
    divergeFrom(fork);
    const { copyId } = await agent.call('track_change', { repo: fork.repo });
    await settled(copyId);
    const { code, out } = await status(` ${agent.token}\r\n`, `${graft.url}/`);
    expect([code, out]).toEqual([0, expect.stringMatching(/^ours\/\w+ \(main\) on v1\.0\.0\n/)]);
    expect(out).toContain(`Waiting: 1 conflict, at ${graft.url}/copies/${copyId}`);
  });

  test('says what to do with no token, one that may not read, or another server', async () => {
    const { token } = await (await forkOwner(graft)).person.newAgent();
    const other = await serveGit(scratchFolder());
    onTestFinished(other.close);
    const results = await Promise.all([status(''), status(token), status(token, other.url)]);
    expect(results).toMatchObject(
      [/Set GRAFT_TOKEN/, /read/, /Check GRAFT_URL/].map((next) => ({ code: 1, err: expect.stringMatching(next) })),
    );
  });
});

test("the marketplace's plugin reaches Graft, and names only tools that it has", async () => {
  const json = (path: string) => JSON.parse(readFileSync(path, 'utf8'));
  const [{ source }] = json('.claude-plugin/marketplace.json').plugins;
  expect(json(join(source, '.claude-plugin/plugin.json')).version).toBe(json('package.json').version);
  const { token } = await (await forkOwner(graft)).person.call('POST /claude-code');
  const settings = { GRAFT_URL: graft.url, GRAFT_TOKEN: token };
  const config = readFileSync(join(source, '.mcp.json'), 'utf8').replace(
    /\$\{(\w+).*?\}/g,
    (_, name) => settings[name],
  );
  const { url, headers } = JSON.parse(config).mcpServers.graft;
  const reply = await fetch(url, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
  });
  const offered = await reply.text();
  const instructions = readdirSync(source, { recursive: true }).filter((path) =>
    /^(commands|skills).*\.md$/.test(path),
  );
  const text = instructions.map((path) => readFileSync(join(source, path), 'utf8')).join();
  const named = [...text.matchAll(/(?:graft__|[Cc]all\s+`)(\w+)/g)].map(([, name]) => name);
  expect(named).toContain('track_change');
  for (const name of named) expect(offered).toContain(`"name":"${name}"`);
});
