import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { locate } from '../../../cli/launcher/inventory.js';
import { run } from '../../support/command.ts';
import { scratchFolder } from '../../support/scratch.ts';

const launcher = fileURLToPath(new URL('../../../cli/launcher/programs.js', import.meta.url));
const all = ['node', 'git', 'postgres', 'initdb', 'pg_dump', 'pg_restore', 'temporal', 'bwrap'];

/** A machine whose PATH has the real programs but those in `without`, and these shell scripts. */
function machine({ without = [], scripts = {} }) {
  const bin = scratchFolder();
  const cache = join(scratchFolder(), 'a cache');
  mkdirSync(cache);
  for (const name of all) if (!without.includes(name) && !scripts[name]) symlinkSync(locate(name), join(bin, name));
  for (const [name, body] of Object.entries(scripts))
    writeFileSync(join(bin, name), `#!/bin/sh\n${body}`, { mode: 0o755 });
  const launch = (command, env = {}) =>
    run(process.execPath, [launcher, command], { env: { PATH: bin, XDG_CACHE_HOME: cache, ...env } });
  return { bin, installs: () => readdirSync(join(cache, 'graft/programs')), launch };
}

test('programs that are new enough come from PATH', async () => {
  const { bin, launch } = machine({});
  expect(await launch('serve')).toEqual({ code: 0, out: `${bin}\n`, err: '' });
});

test('with no installer, an old git and a partial PostgreSQL are named, with the line to run', async () => {
  const { code, err } = await machine({ without: ['initdb'], scripts: { git: 'echo git version 2.9.5' } }).launch(
    'serve',
  );
  expect(code).toBe(1);
  expect(err).toMatch(/^graft: git 2\.49\+, postgres 17\+ must be on PATH\. .*run `.*`.*\n$/);
});

test('a server that is elsewhere, or that a command does not use, is not asked for', async () => {
  const { launch } = machine({ without: ['postgres', 'temporal'] });
  expect((await launch('serve', { DATABASE_URL: 'postgres://db/graft', TEMPORAL_ADDRESS: 'temporal:7233' })).code).toBe(
    0,
  );
  expect((await launch('--help')).code).toBe(0);
});

test('only what is missing is installed, once, and then comes first on PATH', async () => {
  const micromamba = `echo "$@" >> "$0.calls"; /bin/mkdir -p "$4/bin"; /bin/ln -s '${locate('git')}' "$4/bin"`;
  const { bin, launch } = machine({ scripts: { git: 'echo git version 2.39.5', micromamba } });
  const first = await launch('serve');
  expect(first.err).toContain('Installing git 2.49+ from conda-forge');
  expect(first.out).toMatch(/^[^:]*a cache\/graft\/programs\/[^:]*\/bin:/);
  expect(await launch('serve')).toEqual({ ...first, err: '' });
  expect(readFileSync(join(bin, 'micromamba.calls'), 'utf8')).toMatch(/^create [^\n]* conda-forge git>=2\.49\n$/);
});

test('an install that fails says why and leaves nothing to be mistaken for one', async () => {
  const micromamba = '/bin/mkdir -p "$4/bin"; echo no route to the channel >&2; exit 1';
  const { installs, launch } = machine({ without: ['temporal'], scripts: { micromamba } });
  expect(await launch('serve')).toMatchObject({ code: 1, err: expect.stringContaining('no route to the channel') });
  expect(installs()).toEqual([]);
});
