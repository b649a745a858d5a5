import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Connection, Client as Temporal } from '@temporalio/client';
import pg from 'pg';
import { ownPort } from './loopback.ts';

/** Plain facts about a running Graft, which the global set-up hands to every test file. */
export interface Graft {
  url: string;
  dataDir: string;
  admin: { email: string; password: string };
}

export const graftCommand = fileURLToPath(new URL('../../cli/graft', import.meta.url));

/** Runs `graft serve` on a free port and a new data folder. Rates are high unless `env` says otherwise. */
export async function startGraft({
  env = {},
  command = graftCommand,
  cwd = undefined,
  only = '',
  folder = '',
  port = 0,
} = {}) {
  const dataDir = folder || (await mkdtemp(join(tmpdir(), 'graft-test-')));
  port ||= await ownPort();
  const admin = { email: 'admin@example.com', password: 'a password for tests' };
  const graft: Graft = { url: `http://localhost:${port}`, dataDir, admin };
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(GRAFT_|TEMPORAL_|DATABASE_URL|NODE_ENV)/.test(name),
  );
  const settings = {
    ...Object.fromEntries(inherited),
    GRAFT_PORT: String(port),
    GRAFT_DATA_DIR: dataDir,
    GRAFT_ADMIN_EMAIL: admin.email,
    GRAFT_ADMIN_PASSWORD: admin.password,
    GRAFT_RATE_LIMIT: '100000000',
    GRAFT_CHANGE_LIMIT: '100000000',
    ...env,
  };
  let output = '';
  let server;
  let exited;

  async function start() {
    server = spawn(command, ['serve', ...(only ? ['--only', only] : [])], {
      cwd,
      env: settings,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    exited = once(server, 'exit');
    const from = output.length;
    await new Promise<void>((ready, failed) => {
      const collect = (chunk) => {
        output += chunk;
        if (/"level":"(error|fatal)"/.test(chunk)) process.stderr.write(chunk);
        if (/Graft is ready at|worker has started/.test(output.slice(from))) ready();
      };
      server.stdout.on('data', collect);
      server.stderr.on('data', collect);
      exited.then(() => failed(new Error(`Graft stopped as it started:\n${output.slice(from)}`)), failed);
    });
  }

  /** Signals `graft serve` alone, and gives its exit code. */
  async function end(signal = 'SIGTERM') {
    server.kill(signal);
    return (await exited)[0];
  }

  await start();
  return {
    ...graft,
    /** Starts it again on the same folder, after `crash` or `end`. */
    start,
    end,
    /** Its environment, for other commands on the same Graft. */
    settings,
    /** All that it printed. */
    output: () => output,
    /** `kill -9` on every process. */
    async crash() {
      for (const pid of [server.pid, ...Object.values(running(graft).pids)]) {
        try {
          process.kill(pid, 'SIGKILL');
        } catch {
          // It went with its parent.
        }
      }
      await exited;
    },
    async stop() {
      await end();
      await rm(dataDir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** Addresses and process ids, as `graft serve` wrote them. */
export const running = ({ dataDir }: Graft) => JSON.parse(readFileSync(join(dataDir, 'running.json'), 'utf8'));

/** For what no door shows or does: ageing a row, or looking for a leak. */
export async function sql(graft: Graft, text: string, values: unknown[] = []) {
  const client = new pg.Client(running(graft).databaseUrl);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

export async function withTemporal<T>(graft: Graft, use: (client: Temporal) => Promise<T>): Promise<T> {
  const connection = await Connection.connect({ address: running(graft).temporalAddress });
  try {
    return await use(new Temporal({ connection }));
  } finally {
    await connection.close();
  }
}

/** Starts what a schedule would, without waiting for its end. Temporal's own trigger drops a second one within a second. */
export const triggerSchedule = (graft: Graft, name: string) =>
  withTemporal(graft, async ({ schedule, workflow }) => {
    const { workflowType, taskQueue } = (await schedule.getHandle(name).describe()).action;
    await workflow.start(workflowType, { taskQueue, workflowId: `${name}-${crypto.randomUUID()}` });
  });

/** The status of /healthz, or 0 while nothing listens. */
export const healthOf = ({ url }: Pick<Graft, 'url'>) =>
  fetch(`${url}/healthz`).then(
    ({ status }) => status,
    () => 0,
  );
