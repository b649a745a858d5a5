import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { ownPort } from '../support/loopback.ts';
import { wireClient } from './wire-client.ts';

const packages = { executor: '1.5.9', '@ivotoby/openapi-mcp-server': '1.16.1', '@octokit/openapi': '24.0.0' };

/** Installs the peers and GitHub's spec in a folder outside the project, and gives its `node_modules`. */
export function installPeers(folder) {
  const modules = join(folder, 'node_modules');
  if (Object.keys(packages).every((name) => existsSync(join(modules, name)))) return modules;
  const wanted = Object.entries(packages).map(([name, version]) => `${name}@${version}`);
  execFileSync('npm', ['install', '--ignore-scripts', '--prefix', folder, ...wanted], { stdio: 'inherit' });
  return modules;
}

/** Runs a server on a free loopback port, with a home of its own and its telemetry off. */
export async function serve(command, argsFor) {
  const [port, home] = [await ownPort(), mkdtempSync(join(tmpdir(), 'graft-peer-'))];
  const quiet = { DO_NOT_TRACK: '1', EXECUTOR_DISABLE_INTEGRATIONS_FETCH: '1', VERBOSE: 'false' };
  const env = { PATH: process.env.PATH, HOME: home, EXECUTOR_DATA_DIR: home, EXECUTOR_SCOPE_DIR: home, ...quiet };
  const child = spawn(command, argsFor(String(port)), { env, cwd: home, stdio: 'ignore' });
  const exited = once(child, 'exit');
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(url).catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error(`${command} stopped as it started.`);
    await pause(10);
  }
  async function stop() {
    process.off('exit', kill);
    kill();
    await exited;
    rmSync(home, { recursive: true, force: true });
  }
  return { url, pid: child.pid, stop };
}

export const startVendor = (largeSpec) =>
  serve(process.execPath, (port) => [join(import.meta.dirname, 'vendor-process.ts'), port, largeSpec]);

/** `@ivotoby/openapi-mcp-server`: a converter with no sign-in, log or approvals. */
export async function startConverter(modules, vendor, spec) {
  const script = join(modules, '@ivotoby/openapi-mcp-server/bin/mcp-server.js');
  const source = [
    '--api-base-url',
    vendor.url,
    '--openapi-spec',
    vendor.url + spec,
    '--headers',
    'Authorization:Bearer a-secret',
  ];
  const server = await serve(process.execPath, (port) => [
    script,
    ...source,
    '--transport',
    'http',
    '--host',
    '127.0.0.1',
    '--port',
    port,
  ]);
  return { ...server, client: await wireClient(`${server.url}/mcp`) };
}

/** executor: a vault, policies and sandboxed code. */
export async function startExecutor(modules) {
  const binary = join(modules, `executor-${process.platform}-${process.arch}/bin/executor`);
  const server = await serve(binary, (port) => ['web', '--hostname', '127.0.0.1', '--port', port]);
  const client = await wireClient(`${server.url}/mcp`);
  const post = async (path, body) => {
    const reply = await fetch(`${server.url}/api${path}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    if (!reply.ok) throw new Error(`executor answered ${path} with ${await reply.text()}`);
  };
  return {
    ...server,
    client,
    run: async (code) => (await client.call('execute', { code })).structuredContent.result,
    async connect(slug, vendor, spec) {
      const key = {
        slug: 'key',
        type: 'apiKey',
        headers: { Authorization: ['Bearer ', { type: 'variable', name: 'token' }] },
      };
      await post('/openapi/specs', {
        slug,
        spec: { kind: 'url', url: vendor.url + spec },
        baseUrl: vendor.url,
        authenticationTemplate: [key],
      });
      await post('/connections', { owner: 'org', name: 'main', integration: slug, template: 'key', value: 'a-secret' });
    },
  };
}
