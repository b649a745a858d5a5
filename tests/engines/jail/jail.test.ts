import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { closed, folderWith, jailWith, root } from './checkouts.ts';

const jail = jailWith();
const run = (command: string, more = {}, using = jail) =>
  using.runTests({ dir: folderWith(), test: command, policy: closed, ...more });

const commandLine = (pid: string) => {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  } catch {
    return '';
  }
};
const running = (mark: string) => readdirSync('/proc').filter((pid) => commandLine(pid).endsWith(`\0${mark}\0`)).length;
/** Leaves a process of its own session behind, which ignores polite signals. */
const lingering = (mark: string) => `setsid sh -c 'trap "" TERM HUP; touch up; sleep 600; :' ${mark} &`;

describe('verdicts', () => {
  test('passing tests pass, with what they printed', async () => {
    const verdict = await run('echo one; echo two >&2; printf "\\033[31mred\\033[0m\\0\\n" >/dev/stdout');
    expect(verdict).toMatchObject({ verdict: 'passed', log: expect.stringContaining('one\ntwo\nred\n') });
  });

  test('failing tests give their exit code and the failing part of a long log', async () => {
    const dir = folderWith({
      'package.json': { scripts: { test: 'node --test' } },
      'sum.test.js': `const { test } = require('node:test');
        for (let n = 0; n < 300; n++) test('fine ' + n, () => {});
        test('adds up', () => require('node:assert').equal(1 + 1, 3));`,
    });
    const verdict = await jail.runTests({ dir, test: 'npm test', policy: closed });
    expect(verdict).toMatchObject({ verdict: 'failed', exitCode: 1, failing: expect.stringContaining('2 == 3') });
    expect(verdict).not.toMatchObject({ failing: expect.stringContaining('fine 7 ') });
  });

  test('a command of several lines fails with its first failure', async () => {
    expect(await run('false\ntrue')).toMatchObject({ verdict: 'failed' });
  });

  test('a missing toolchain is named, with how to get it, and a missing script is a failure', async () => {
    const bare = folderWith();
    chmodSync(bare, 0o755);
    symlinkSync(
      String(
        process.env.PATH?.split(':')
          .map((it) => join(it, 'bwrap'))
          .find(existsSync),
      ),
      join(bare, 'bwrap'),
    );
    expect(await run('cargo test', {}, jailWith({ environment: { PATH: bare } }))).toMatchObject({
      verdict: 'unavailable',
      missing: 'cargo',
      message: expect.stringContaining('conda-forge rust'),
    });
    expect(await run('own-runner')).toMatchObject({ verdict: 'failed', exitCode: 127 });
  });

  test('with no bubblewrap, or one that cannot start, nothing runs and the verdict says what to do', async () => {
    const broken = folderWith({ bwrap: '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1' });
    expect(await run('true', {}, jailWith({ environment: { PATH: folderWith() } }))).toMatchObject({
      verdict: 'unavailable',
      message: expect.stringContaining('conda-forge bubblewrap'),
    });
    expect(await run('true', {}, jailWith({ environment: { PATH: broken } }))).toMatchObject({
      verdict: 'unavailable',
      message: expect.stringMatching(/No permissions.*user namespaces/),
    });
  });

  test("the person's variables arrive as text, and long ones are masked in the log", async () => {
    const dir = folderWith();
    const env = { ODD: `it's $(a) "b"\nc`, TOKEN: 'a-long-private-value' };
    const { log } = await run('printf %s "$ODD" >odd; echo "$TOKEN"', { dir, env });
    expect(readFileSync(join(dir, 'odd'), 'utf8')).toBe(env.ODD);
    expect(log).toContain('[masked]');
    expect(log).not.toContain(env.TOKEN);
    await expect(run('true', { env: { 'A B': '' } })).rejects.toMatchObject({ code: 'invalid_input' });
  });
});

describe('what tests see', () => {
  test("none of Graft's data, source, environment or processes", async () => {
    const data = folderWith({ key: 'secret' });
    const guarded = jailWith({ hidden: [data], environment: { ...process.env, DATABASE_URL: 'postgres://private' } });
    const absent = [join(data, 'key'), resolve('package.json'), '/etc/shadow'].map((path) => `test ! -e ${path}`);
    const { verdict, log } = await run(`${absent.join('\n')}\nenv; cat /proc/[0-9]*/cmdline`, {}, guarded);
    expect(verdict).toBe('passed');
    expect(log).not.toMatch(/DATABASE_URL|VITEST|vitest/);
  });

  test("their own loopback, and not Graft's", async () => {
    const database = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => void database.close());
    await once(database, 'listening');
    const { port } = database.address() as AddressInfo;
    const dir = folderWith({
      'reach.js': `const net = require('node:net');
        net.connect(${port}, '127.0.0.1').on('error', ({ code }) => {
          console.log(code, Object.keys(require('node:os').networkInterfaces()));
          net.createServer(() => process.exit(0)).listen(${port}, () => net.connect(${port}, 'localhost'));
        }).on('connect', () => process.exit(1));`,
    });
    const verdict = await run('node reach.js', { dir });
    expect(verdict).toMatchObject({ verdict: 'passed', log: expect.stringContaining("ECONNREFUSED [ 'lo' ]") });
  });

  test('a toolchain in a home folder, without the credentials, data and scripts beside it', async () => {
    const home = folderWith({
      '.cargo/bin/cargo': '#!/bin/sh\necho cargo ran',
      '.cargo/credentials.toml': 'token',
      'conda/bin/go': '#!/bin/sh\ncat "$(dirname "$(realpath "$0")")/../lib/words"',
      'conda/lib/words': 'go ran\n',
      'conda/lib/graft-data/key': 'secret',
      'conda/etc/npmrc': 'token',
      '.local/bin/deploy': '#!/bin/sh\n# token',
      '.local/share/keyring': 'token',
      '.ssh/id': 'key',
    });
    symlinkSync(join(home, 'conda/bin/go'), join(home, '.local/bin/go'));
    const environment = { HOME: home, PATH: `${home}/.cargo/bin:${home}/.local/bin:${process.env.PATH}` };
    const homely = jailWith({ environment, hidden: [join(home, 'conda/lib/graft-data')] });
    const { log } = await run(`cargo; go; cd ${home}; find . -type f | sort`, {}, homely);
    expect(log.split('\n').slice(1, -1)).toEqual([
      ...['cargo ran', 'go ran'],
      ...['./.cargo/bin/cargo', './conda/bin/go', './conda/lib/words'],
    ]);
  });

  test('they are not root, and can write only to the checkout, their home and /tmp', async () => {
    const places = '. "$HOME" /tmp / /usr /etc /dev /jail/run /proc/sys/kernel/hostname';
    const { log } = await run(`test $(id -u) != 0; for it in ${places}; do test ! -w $it || echo $it; done`);
    expect(log.split('\n').slice(1, -1)).toEqual(['.', '/jail/home', '/tmp']);
  });
});

describe('limits', () => {
  const MB = 2 ** 20;
  test.each([
    ['time', { testMs: 200 }, 'sleep 600'],
    ['memory', { memoryBytes: 64 * MB }, 'node -e "b = Buffer.alloc(128 << 20, 1); setInterval(() => b, 1000)"'],
    ['processes', { processes: 100 }, 'for n in $(seq 120); do sleep 600 & done; wait'],
    ['disk', { diskBytes: 4 * MB }, 'for n in $(seq 600); do head -c 1000000 /dev/zero >/tmp/$n; sleep 0.05; done'],
    ['output', { outputBytes: 4 * MB }, 'yes'],
  ])('a run is stopped at the limit of %s', async (limit, limits, command) => {
    const verdict = await run(command, {}, jailWith({ limits }));
    expect(verdict).toMatchObject({ verdict: 'limit_hit', step: 'test', limit });
    expect(verdict.log.length).toBeLessThan(MB);
  });
});

describe('nothing outlives a run', () => {
  test('when its command ends', async () => {
    const mark = randomUUID();
    const command = `${lingering(mark)}\nuntil test -e up; do sleep 0.01; done; mkdir -p ~/a/b; chmod 0 ~/a`;
    expect(await run(command)).toMatchObject({ verdict: 'passed' });
    expect(running(mark)).toBe(0);
    expect(readdirSync(join(root, 'cells'))).toEqual([]);
  });

  test('when it is cancelled', async () => {
    const mark = randomUUID();
    const cancel = new AbortController();
    const outcome = run(`${lingering(mark)} wait`, { signal: cancel.signal }).catch((error) => error);
    await expect.poll(() => running(mark)).toBeGreaterThan(0);
    cancel.abort(new Error('cancelled'));
    expect(await outcome).toMatchObject({ message: 'cancelled' });
    expect(running(mark)).toBe(0);
  });

  test('when the worker is killed with kill -9', async () => {
    const mark = randomUUID();
    const request = { dir: folderWith(), test: `${lingering(mark)} wait`, policy: closed };
    const code = `import { Jail } from './core/jail/jail.ts';
      await new Jail({ workDir: '${folderWith()}', hidden: [] }).runTests(${JSON.stringify(request)});`;
    const worker = spawn(process.execPath, ['--input-type=module', '-e', code], { stdio: 'inherit' });
    await expect.poll(() => running(mark)).toBeGreaterThan(0);
    worker.kill('SIGKILL');
    await expect.poll(() => running(mark)).toBe(0);
  });
});
