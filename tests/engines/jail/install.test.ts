import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ownPort } from '../../support/loopback.ts';
import { selfSigned, serve } from '../../support/servers.ts';
import { closed, folderWith, jailWith } from './checkouts.ts';

const jail = jailWith();

function packed(name: string, version: string) {
  const files = { 'package/package.json': { name, version }, 'package/index.js': `module.exports = '${version}'` };
  const tarball = execFileSync('tar', ['-czf', '-', 'package'], { cwd: folderWith(files) });
  return { name, version, tarball, integrity: `sha512-${createHash('sha512').update(tarball).digest('base64')}` };
}

/** A private npm registry with its own CA, and a jail whose operator is signed in to it. */
async function operatorWithRegistry() {
  const packages = [packed('left', '1.0.0'), packed('left', '1.1.0'), packed('right', '2.0.0')] as const;
  const pem = selfSigned();
  const credentials: unknown[] = [];
  const { url, host } = await serve((request, reply) => {
    if (request.headers.authorization) credentials.push(request.headers.authorization);
    const [, name, , version] = String(request.url).split('/');
    const named = packages.filter((it) => it.name === name);
    if (version) return reply.end(named.find((it) => `${it.version}.tgz` === version)?.tarball);
    const versions = named.map(({ version, integrity }) => [
      version,
      { name, version, dist: { integrity, tarball: `${url}/${name}/-/${version}.tgz` } },
    ]);
    reply.end(JSON.stringify({ name, 'dist-tags': {}, versions: Object.fromEntries(versions) }));
  }, pem);
  const HOME = folderWith({ 'ca.pem': pem });
  writeFileSync(join(HOME, '.npmrc'), `registry=${url}/\ncafile=${HOME}/ca.pem\n//${host}/:_authToken=private-token\n`);
  return { url, packages, credentials, jail: jailWith({ environment: { HOME, PATH: process.env.PATH } }) };
}

test("npm installs from the operator's registry with its CA, and sees neither its token nor the CA's key", async () => {
  const { jail, credentials } = await operatorWithRegistry();
  const scripts = {
    postinstall: 'cat ~/.npmrc; grep KEY "$SSL_CERT_FILE"; env',
    test: `node -p "'got ' + require('left')"`,
  };
  const dir = folderWith({ 'package.json': { dependencies: { left: '^1' }, scripts } });
  const verdict = await jail.runTests({ dir, test: 'npm test', policy: closed, cacheDir: join(folderWith(), 'new') });
  expect(verdict).toMatchObject({ verdict: 'passed', log: expect.stringContaining('got 1.1.0') });
  expect(verdict.log).not.toMatch(/private-token|PRIVATE KEY/);
  expect(credentials).toEqual([]);
});

test("a lock file is regenerated from the merged manifest, keeps the release's pins and registry, and runs no script", async () => {
  const { jail, packages } = await operatorWithRegistry();
  const registry = 'https://packages.example/npm';
  const left = { version: '1.0.0', resolved: `${registry}/left/-/1.0.0.tgz`, integrity: packages[0].integrity };
  const dir = folderWith({
    'web app/package.json': { dependencies: { left: '^1', right: '^2' }, scripts: { prepare: 'exit 1' } },
    'web app/package-lock.json': {
      lockfileVersion: 3,
      packages: { '': { dependencies: { left: '^1' } }, 'node_modules/left': left },
    },
  });
  const result = await jail.regenerateLock({ dir, path: 'web app/package-lock.json', policy: closed });
  if (result.verdict !== 'regenerated') throw new Error(result.log);
  const lock = JSON.parse(String(result.content));
  expect(lock.packages).toMatchObject({
    'node_modules/left': left,
    'node_modules/right': { version: '2.0.0', resolved: `${registry}/right/-/2.0.0.tgz` },
  });
});

test('the install step reaches a private host only once it is allowed, and the tests never do', async () => {
  const server = await serve();
  const download = `node -e "fetch('${server.url}').then((reply) => process.exit(reply.ok ? 0 : 1))"`;
  const request = { install: `npm -v >/dev/null; ${download}`, test: download };
  expect(await jail.runTests({ ...request, dir: folderWith(), policy: closed })).toMatchObject({
    verdict: 'unavailable',
    message: expect.stringContaining('Settings → Network'),
  });
  expect(server.connections).toBe(0);
  const policy = { allowedHosts: [server.host], ownPorts: [] };
  expect(await jail.runTests({ ...request, dir: folderWith(), policy })).toMatchObject({ verdict: 'failed' });
  expect(server.connections).toBe(1);
});

test('an install step whose host is down says nothing about the tree', async () => {
  const host = `127.0.0.1:${await ownPort()}`;
  const request = {
    install: `: npm; node -e "fetch('http://${host}').then((reply) => process.exit(+!reply.ok))"`,
    test: 'true',
  };
  const verdict = await jail.runTests({
    ...request,
    dir: folderWith(),
    policy: { allowedHosts: [host], ownPorts: [] },
  });
  expect(verdict).toMatchObject({ verdict: 'unavailable', message: expect.stringContaining(`connect to ${host}`) });
});

test.each([
  ['echo 0 >src/t.sh', 'src/t.sh'],
  ['rm src/t.sh', 'src/t.sh'],
  ['chmod +x src/t.sh', 'src/t.sh'],
  ['mv src moved; ln -s moved src', 'src'],
])('an install step that does `%s` stops the run before the tests', async (edit, failing) => {
  const dir = folderWith({ 'src/t.sh': '1\n' });
  const verdict = await jail.runTests({ dir, install: `: npm; ${edit}`, test: 'echo tested', policy: closed });
  expect(verdict).toMatchObject({ verdict: 'install_failed', failing });
  expect(verdict.log).not.toContain('tested');
});

test('an install step may add files, rewrite one as it was, and leave things in its home', async () => {
  const dir = folderWith({ 'src/t.sh': '1\n' });
  writeFileSync(Buffer.from(`${dir}/caf\xe9`, 'latin1'), '');
  const install = ': npm; echo 1 >src/t.sh; touch src/built ~/tool';
  const verdict = await jail.runTests({ dir, install, test: 'ls src/built ~/tool', policy: closed });
  expect(verdict).toMatchObject({ verdict: 'passed' });
});
