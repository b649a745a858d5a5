import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { unprivileged } from '../../cli/serve/unprivileged.ts';
import { ownPort } from './loopback.ts';

/** Plain facts, so that a global set-up can hand them to every test file. */
export interface Gitea {
  /** `http://127.0.0.1:<port>` */
  url: string;
  /** `127.0.0.1:<port>`, as `GRAFT_ALLOW_HOSTS` takes it. */
  host: string;
  admin: GiteaUser;
}

export interface GiteaUser {
  url: string;
  username: string;
  password: string;
  token: string;
}

const settings = (dir: string, port: number) => `
RUN_MODE = prod
WORK_PATH = ${dir}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[webhook]
ALLOWED_HOST_LIST = loopback
[migrations]
ALLOW_LOCALNETWORKS = true
[actions]
ENABLED = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
[log]
LEVEL = Fatal
`;

/** Starts a real Gitea, from PATH, on a free loopback port. */
export async function startGitea(): Promise<{ gitea: Gitea; stop: () => Promise<void> }> {
  const dir = await mkdtemp(join(tmpdir(), 'graft-gitea-'));
  const port = await ownPort();
  const url = `http://127.0.0.1:${port}`;
  const config = join(dir, 'app.ini');
  await writeFile(config, settings(dir, port));

  // Gitea refuses to run as root.
  const { prefix, own } = await unprivileged();
  await own(dir);
  const [file, ...command] = [...prefix, 'gitea'];
  const env = { PATH: process.env.PATH, HOME: dir, USER: 'git', GITEA_WORK_DIR: dir };
  const run = (...args: string[]) =>
    spawn(file, [...command, ...args, '--config', config], { cwd: dir, env, stdio: 'ignore' });

  const server = run('web');
  const exited = once(server, 'exit');
  await once(server, 'spawn');
  const stop = async () => {
    server.kill('SIGKILL');
    await exited;
    await rm(dir, { recursive: true, force: true, maxRetries: 5 });
  };

  while (!(await fetch(`${url}/api/v1/version`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error(`Gitea stopped as it started. Its settings are in ${config}.`);
    await pause(100);
  }
  const [username, password] = ['keeper', randomBytes(12).toString('hex')];
  const account = ['--username', username, '--password', password, '--email', 'keeper@example.com'];
  await once(run('admin', 'user', 'create', '--admin', '--must-change-password=false', ...account), 'exit');
  return { gitea: { url, host: `127.0.0.1:${port}`, admin: await withToken(url, username, password) }, stop };
}

async function send(url: string, authorization: string, route: string, body?: unknown) {
  const [method, path] = route.split(' ');
  const reply = await fetch(`${url}/api/v1${path}`, {
    method,
    headers: { authorization, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  const text = await reply.text();
  if (!reply.ok) throw new Error(`Gitea answered ${route} with ${reply.status}: ${text}`);
  return text ? JSON.parse(text) : undefined;
}

async function withToken(url: string, username: string, password: string): Promise<GiteaUser> {
  const basic = `Basic ${btoa(`${username}:${password}`)}`;
  const { sha1 } = await send(url, basic, `POST /users/${username}/tokens`, { name: 'tests', scopes: ['all'] });
  return { url, username, password, token: sha1 };
}

/** Calls Gitea's API as a user: `giteaApi(user, 'POST /user/repos', { name })`. Throws unless the reply is a success. */
export const giteaApi = (user: GiteaUser, route: string, body?: unknown) =>
  send(user.url, `token ${user.token}`, route, body);

/** A fresh user with a token of every scope, so that tests share a server and nothing else. */
export async function giteaUser({ url, admin }: Gitea): Promise<GiteaUser> {
  const username = `user${randomBytes(5).toString('hex')}`;
  const password = randomBytes(12).toString('hex');
  const account = { username, password, email: `${username}@example.com`, must_change_password: false };
  await giteaApi(admin, 'POST /admin/users', account);
  return withToken(url, username, password);
}
