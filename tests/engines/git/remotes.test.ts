import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Egress } from '../../../core/egress/egress.ts';
import { openCache } from '../../../core/git/cache.ts';
import { carry } from '../../../core/git/carry.ts';
import { checkout } from '../../../core/git/checkout.ts';
import { serveGit } from '../../support/git-server.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { selfSigned } from '../../support/servers.ts';
import { text, Workshop } from '../../support/workshop.ts';

const credential = { username: 'me', secret: 'very-secret-token' };
const BASIC = btoa('me:very-secret-token');

async function serve(root, options?) {
  const server = await serveGit(root, options);
  onTestFinished(server.close);
  return server;
}

const cacheFor = (servers, { ca, signal, dir = join(scratchFolder(), 'cache') } = {} as never) =>
  openCache(dir, { egress: new Egress({ allowedHosts: servers.map(({ host }) => host), ownPorts: [], ca }), signal });

/** A host that has a fork with one change, and the release v2. */
async function hosted(options?) {
  const shop = new Workshop();
  shop.on('fork').commit('Own', { 'a.txt': text({ 5: 'own' }) });
  shop.on('upstream').commit('Next', { 'a.txt': text({ 25: 'next' }) });
  shop.git('tag', '-am', 'Two', 'v2');
  const server = await serve(shop.root, options);
  return { shop, server, remote: { url: `${server.url}/work` }, release: { name: 'v2', commit: shop.id('upstream') } };
}

const needsCredential = (request, reply) =>
  request.headers.authorization !== `Basic ${BASIC}` &&
  reply.writeHead(401, { 'www-authenticate': 'Basic' }).end(request.headers.authorization);

test('lists every tag by its commit, and fetches only what is asked for and missing', async () => {
  const { shop, server, remote, release } = await hosted();
  shop.bytes(
    ['update-ref', '--stdin'],
    Array.from({ length: 150 }, (_, at) => `create refs/tags/v0.${at} v1\n`).join(''),
  );
  const cache = await cacheFor([server]);
  const refs = await cache.listRefs(remote);
  expect([refs.tags.length, refs.defaultBranch]).toEqual([152, 'upstream']);
  expect(refs.tags).toContainEqual(release);
  expect(await cache.fetchBranch(remote, 'fork')).toBe(shop.id('fork'));
  expect(await cache.has(release.commit)).toBe(false);
  await cache.fetchTag(remote, release);
  const asked = server.requests.length;
  await cache.fetchTag(remote, release);
  await cache.fetchCommit(remote, shop.id('v1'));
  expect(server.requests).toHaveLength(asked);
});

test('says what is missing or has moved', async () => {
  const { server, remote } = await hosted();
  const cache = await cacheFor([server]);
  await expect(cache.fetchBranch(remote, 'nope')).rejects.toThrow('has no branch "nope"');
  await expect(cache.listRefs({ url: `${server.url}/nope` })).rejects.toMatchObject({ code: 'not_found' });
  await expect(cache.fetchCommit(remote, '1'.repeat(40))).rejects.toMatchObject({ code: 'not_found' });
  await expect(cache.fetchTag(remote, { name: 'v2', commit: '1'.repeat(40) })).rejects.toThrow('no longer names');
  await expect(cache.fetchBranch(remote, 'a:refs/heads/b')).rejects.toMatchObject({ code: 'invalid_input' });
});

test("a base must be in upstream's history", async () => {
  const { shop, server, remote } = await hosted();
  const cache = await cacheFor([server]);
  const own = await cache.fetchBranch(remote, 'fork');
  shop.git('branch', '-D', 'fork');
  const refs = await cache.listRefs(remote);
  for (const typed of ['v1', ' 1 ', 'refs/tags/v1', shop.id('v1').slice(0, 8).toUpperCase()]) {
    expect(await cache.resolveBase(remote, refs, typed)).toEqual({ commit: shop.id('v1'), tag: 'v1' });
  }
  for (const typed of [own, 'v9', '--all'])
    await expect(cache.resolveBase(remote, refs, typed)).rejects.toThrow('not in the history');
});

test('a lost cache is rebuilt from the host and a bundle, and a push never moves a branch', async () => {
  const { shop, server, remote, release } = await hosted({ before: needsCredential });
  const copy = { ...remote, credential };
  const fetched = async () => {
    const cache = await cacheFor([server]);
    const [tip] = await Promise.all([cache.fetchBranch(copy, 'fork'), cache.fetchTag(copy, release)]);
    return { cache, input: { base: shop.id('v1'), tip, release } };
  };
  const first = await fetched();
  const { commit } = await carry(first.cache, first.input);
  const bundle = await first.cache.bundle({ commit, tip: first.input.tip, release: release.commit });
  const { cache, input } = await fetched();
  await cache.unbundle(bundle, commit);
  await cache.tidy();
  expect([await cache.push(copy, commit, 'graft/v2'), await cache.push(copy, commit, 'graft/v2')]).toEqual([
    'pushed',
    'pushed',
  ]);
  expect(await cache.push(copy, commit, 'fork')).toBe('taken');
  expect([shop.id('graft/v2'), shop.id('fork')]).toEqual([commit, input.tip]);
  expect((await carry(cache, input)).commit).toBe(commit);
  const files = readdirSync(cache.place.cwd, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const stored = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join();
  expect(stored).not.toMatch(new RegExp(`${credential.secret}|${BASIC}`));
});

test("a host's refusal of a push is passed on, without the credential", async () => {
  const { shop, server, remote } = await hosted();
  mkdirSync(join(shop.dir, '.git/hooks'));
  writeFileSync(
    join(shop.dir, '.git/hooks/pre-receive'),
    `#!/bin/sh\necho "No workflows for ${credential.secret}"; exit 1`,
    { mode: 0o755 },
  );
  const cache = await cacheFor([server]);
  const pushing = cache.push({ ...remote, credential }, await cache.fetchBranch(remote, 'fork'), 'graft/v2');
  await expect(pushing).rejects.toThrow('No workflows for [secret]');
});

test('a missing or wrong credential is named as the cause', async () => {
  const { server, remote } = await hosted({ before: needsCredential });
  const cache = await cacheFor([server]);
  await expect(cache.listRefs(remote)).rejects.toThrow('is private or does not exist');
  await expect(cache.listRefs({ ...remote, credential: { secret: 'wrong' } })).rejects.toThrow(
    "refused the git host's credential",
  );
});

test('a redirect passes the guard, and takes no credential to another host', async () => {
  const { server, remote } = await hosted();
  const before = (request, reply) => reply.writeHead(301, { location: server.url + request.url }).end();
  const moved = await serve(scratchFolder(), { before });
  const old = { url: `${moved.url}/work` };
  await expect((await cacheFor([moved])).listRefs(old)).rejects.toMatchObject({
    code: 'address_refused',
    details: { allowHost: server.host },
  });
  const cache = await cacheFor([moved, server]);
  const tip = await cache.fetchBranch({ ...old, credential }, 'fork');
  await expect(cache.push({ ...old, credential }, tip, 'graft/v2')).rejects.toThrow('redirects');
  expect(await cache.listRefs(old)).toEqual(await cache.listRefs(remote));
  expect(server.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test('a repository is found under its new name, and under a name with no .git', async () => {
  const before = (request, reply) =>
    needsCredential(request, reply) ||
    (request.url.startsWith('/old.git/') &&
      reply.writeHead(301, { location: request.url.replace('old', 'work') }).end());
  const { shop, server } = await hosted({ before });
  const cache = await cacheFor([server]);
  expect(await cache.fetchBranch({ url: `${server.url}/old.git`, credential }, 'fork')).toBe(shop.id('fork'));
});

test('only http(s) addresses that the guard allows are reached', async () => {
  const { shop, server, remote } = await hosted();
  const cache = await cacheFor([]);
  await expect(cache.listRefs(remote)).rejects.toMatchObject({ code: 'address_refused' });
  for (const url of [
    shop.dir,
    `file://${shop.dir}`,
    'ext::true',
    '--upload-pack=true',
    remote.url.replace('//', '//me:pw@'),
  ]) {
    await expect(cache.listRefs({ url })).rejects.toMatchObject({ code: 'invalid_input' });
  }
  expect(server.requests).toEqual([]);
});

test('a private CA is trusted once the policy has it', async () => {
  const pem = selfSigned('127.0.0.1');
  const { server, remote } = await hosted({ tls: { key: pem, cert: pem } });
  await expect((await cacheFor([server])).listRefs(remote)).rejects.toThrow('is not trusted');
  expect((await (await cacheFor([server], { ca: pem })).listRefs(remote)).tags).toHaveLength(2);
});

test('cancelling ends a fetch that hangs', async () => {
  const cancel = new AbortController();
  const server = await serve(scratchFolder(), { before: () => cancel.abort(new Error('Cancelled')) ?? true });
  const cache = await cacheFor([server], { signal: cancel.signal });
  await expect(cache.fetchBranch({ url: `${server.url}/work` }, 'fork')).rejects.toThrow('Cancelled');
});

test('a cache that was half deleted is made again, even by two callers at once', async () => {
  const { shop, server, remote } = await hosted();
  const dir = (await cacheFor([server])).place.cwd;
  rmSync(join(dir, 'objects'), { recursive: true });
  await cacheFor([server], { dir });
  rmSync(dir, { recursive: true });
  const tips = await Promise.all(
    [1, 2].map(async () => (await cacheFor([server], { dir })).fetchBranch(remote, 'fork')),
  );
  expect(tips).toEqual([shop.id('fork'), shop.id('fork')]);
});

test("a fetch does not trip over another's ref, which was listed but is gone when it is read", async () => {
  const { shop, server, remote } = await hosted();
  const cache = await cacheFor([server]);
  const space = join(cache.place.cwd, 'refs/fetching/another');
  mkdirSync(space, { recursive: true });
  // Git takes an empty file as it does one that has just been deleted.
  writeFileSync(join(space, '0'), '');
  expect(await cache.fetchBranch(remote, 'fork')).toBe(shop.id('fork'));
});

test("none of the operator's merge drivers or filters run", async () => {
  const shop = new Workshop({ 'a.txt': text(), '.gitattributes': '* merge=own filter=own\n' });
  shop.on('fork').commit('Own', { 'a.txt': text({ 5: 'own' }) });
  shop.on('upstream').commit('Next', { 'a.txt': text({ 25: 'next' }) });
  const ran = join(shop.root, 'ran');
  writeFileSync(
    join(shop.root, '.gitconfig'),
    `[merge "own"]\ndriver = touch ${ran}\n[filter "own"]\nsmudge = touch ${ran}\n`,
  );
  vi.stubEnv('HOME', shop.root).stubEnv('GIT_CONFIG_GLOBAL', join(shop.root, '.gitconfig'));
  onTestFinished(() => void vi.unstubAllEnvs());
  const into = scratchFolder();
  await checkout(await shop.cache(), { commit: (await shop.carried()).commit, into });
  expect([readFileSync(join(into, 'a.txt'), 'utf8'), existsSync(ran)]).toEqual([text({ 5: 'own', 25: 'next' }), false]);
});
