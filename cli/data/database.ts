import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from 'pg';
import type { Environment } from '../../proto/environment.ts';
import { messageOf, Refusal } from '../../proto/errors.ts';
import { second } from '../../proto/limits.ts';
import { Child } from '../serve/child.ts';
import { endOrphans } from '../serve/orphans.ts';
import { embeddedPostgres } from '../serve/postgres.ts';
import { DataFolder } from './folder.ts';

export interface Records {
  client: Client;
  url: string;
  data: DataFolder;
}

async function connect(url: string): Promise<Client> {
  const client = new Client({ connectionString: url, connectionTimeoutMillis: 10 * second });
  try {
    // A lost connection also fails the query that is waiting on it.
    await client.on('error', () => {}).connect();
    return client;
  } catch (error) {
    const cause = messageOf(error) || 'connection refused';
    throw new Refusal(
      'unavailable',
      `PostgreSQL at ${new URL(url).host} does not answer (${cause}). Check DATABASE_URL.`,
    );
  }
}

async function using<T>(records: Records, work: (records: Records) => Promise<T>): Promise<T> {
  try {
    return await work(records);
  } finally {
    await records.client.end();
  }
}

/** Starts the embedded PostgreSQL of a Graft that is not running, for as long as `work` takes. */
async function withEmbedded<T>(data: DataFolder, work: (records: Records) => Promise<T>): Promise<T> {
  await endOrphans(data.running());
  data.remove('running.json');
  const { program, url } = await embeddedPostgres(data);
  const server = new Child(program);
  const failed = server.keepRunning();
  try {
    while (server.failures < 3) {
      const client = await Promise.race([connect(url).catch(() => sleep(50)), failed]);
      if (client) return await using({ client, url, data }, work);
    }
    throw new Refusal('unavailable', `PostgreSQL does not start. ${server.lastWords()}`);
  } finally {
    await server.stop();
  }
}

/** Runs `work` on the database that the settings name, whether or not its Graft is running. */
export async function withDatabase<T>(settings: Environment, work: (records: Records) => Promise<T>): Promise<T> {
  const data = new DataFolder(settings.GRAFT_DATA_DIR);
  if (!settings.DATABASE_URL && data.tryTake()) return withEmbedded(data, work);
  const url = settings.DATABASE_URL ?? data.running()?.databaseUrl;
  if (!url)
    throw new Refusal('wrong_state', `Another graft command is using ${data.path}. Try again when it has ended.`);
  return using({ client: await connect(url), url, data }, work);
}

export async function isEmpty(client: Client): Promise<boolean> {
  return (await client.query('select from pg_tables where schemaname = current_schema')).rowCount === 0;
}

/** Whether the settings name a database at all: an outside one, or a data folder on which Graft has run. */
export function hasDatabase({ DATABASE_URL, GRAFT_DATA_DIR }: Environment): boolean {
  const data = new DataFolder(GRAFT_DATA_DIR);
  return Boolean(DATABASE_URL) || ['postgres', 'running.json'].some((name) => existsSync(data.file(name)));
}

/** As `withDatabase`, for a Graft that has been started before. It creates nothing. */
export function withRecords<T>(settings: Environment, work: (records: Records) => Promise<T>): Promise<T> {
  const place = settings.DATABASE_URL ? 'at DATABASE_URL' : `in ${new DataFolder(settings.GRAFT_DATA_DIR).path}`;
  const none = new Refusal(
    'not_found',
    `There is no Graft ${place}. Give this command the settings of \`graft serve\`.`,
  );
  if (!hasDatabase(settings)) throw none;
  return withDatabase(settings, async (records) => {
    if (await isEmpty(records.client)) throw none;
    return work(records);
  });
}
