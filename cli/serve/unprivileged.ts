import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { promisify } from 'node:util';
import { Refusal } from '../../proto/errors.ts';

const run = promisify(execFile);
const nobody = 65_534;
const self = process.getuid?.() ?? nobody;
const works = (file: string, args: string[]) => run(file, args).then(Boolean, () => false);

/**
 * Another user cannot reach a folder below root's home. So the program gets another name in a user namespace or,
 * where those are forbidden, runs as nobody with leave to pass through folders.
 */
const disguises = [
  { owner: self, file: 'unshare', flags: `--user --map-user=${nobody} --map-group=${nobody}` },
  {
    owner: nobody,
    file: 'setpriv',
    flags: `--reuid=${nobody} --regid=${nobody} --clear-groups --securebits=+no_setuid_fixup --inh-caps=+dac_override --ambient-caps=+dac_override`,
  },
];

interface Account {
  /** What goes before the program's command. */
  prefix: string[];
  /** Makes a folder the program's own. */
  own(folder: string): Promise<void>;
}

/** How to run PostgreSQL, which refuses root, and a user with no name, such as `docker run --user` makes. */
export async function unprivileged(): Promise<Account> {
  if (self !== 0 && (await works('id', ['-un']))) return { prefix: [], own: async () => {} };
  for (const { owner, file, flags } of disguises) {
    if (!(await works(file, [...flags.split(' '), 'true']))) continue;
    return {
      prefix: [file, ...flags.split(' ')],
      async own(folder) {
        if (statSync(folder).uid !== owner) await run('chown', ['-R', `${owner}:${owner}`, folder]);
      },
    };
  }
  const next = 'Run Graft as another user, or set DATABASE_URL.';
  throw new Refusal(
    'unavailable',
    `PostgreSQL refuses to run as ${self === 0 ? 'root' : 'a user with no name'}, and neither unshare nor setpriv works here. ${next}`,
  );
}
