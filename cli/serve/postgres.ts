import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { promisify } from 'node:util';
import { Refusal } from '../../proto/errors.ts';
import type { DataFolder } from '../data/folder.ts';
import type { Program } from './child.ts';
import { freePort, loopback } from './ports.ts';
import { unprivileged } from './unprivileged.ts';

const run = ([file = '', ...args]: string[], env?: NodeJS.ProcessEnv) => promisify(execFile)(file, args, { env });

/** The embedded PostgreSQL: on loopback alone, with a generated password. */
export async function embeddedPostgres(data: DataFolder): Promise<{ program: Program; url: string; port: number }> {
  const [port, { prefix, own }] = await Promise.all([freePort(), unprivileged()]);
  const password = data.secret('postgres.password');
  const cluster = data.file('postgres');
  // The operator's PGPORT, PGDATA or locale are meant for some other server.
  const env = { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' };

  /** Made aside and then moved, so that an interrupted first start leaves no half of a database. */
  async function create(): Promise<void> {
    const draft = data.file('postgres.new');
    data.remove('postgres.new');
    mkdirSync(draft, { mode: 0o700 });
    await own(draft);
    const access = ['--username=graft', '--auth=scram-sha-256', `--pwfile=${data.file('postgres.password')}`];
    const text = ['--encoding=UTF8', '--locale-provider=builtin', '--builtin-locale=C.UTF-8'];
    await run([...prefix, 'initdb', ...access, ...text, draft], env).catch(({ stderr }) => {
      throw new Refusal(
        'unavailable',
        `PostgreSQL could not be set up (${stderr.trim()}). Mend that, or set DATABASE_URL.`,
      );
    });
    renameSync(draft, cluster);
  }

  const settings = {
    listen_addresses: loopback,
    port,
    unix_socket_directories: '',
    shared_buffers: '64MB',
    jit: 'off',
    log_checkpoints: 'off',
  };
  const flags = Object.entries(settings).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
  return {
    port,
    url: `postgres://graft:${password}@${loopback}:${port}/postgres`,
    program: {
      name: 'postgres',
      command: [...prefix, 'postgres', '-D', cluster, ...flags],
      env,
      stopSignal: 'SIGINT',
      log: data.file('postgres.log'),
      async prepare() {
        if (!existsSync(cluster)) await create();
        await own(cluster);
        // The data folder's lock says that no server runs here, whatever process now has the pid in this file.
        data.remove('postgres/postmaster.pid');
      },
    },
  };
}
