import { renameSync } from 'node:fs';
import type { Client } from 'pg';
import { deriveKey, seal, unseal } from '../../api/vault/cipher.ts';
import { readEnvironment } from '../../proto/environment.ts';
import { Refusal } from '../../proto/errors.ts';
import { withRecords } from '../data/database.ts';
import { opens, requireKey } from '../data/key.ts';

const SEALED_COLUMNS = `
  select attrelid::regclass::text as "table", quote_ident(attname) as "column"
  from pg_attribute join pg_class on pg_class.oid = attrelid
  where relnamespace = current_schema::regnamespace and col_description(attrelid, attnum) = 'sealed'`;

/** A process that still had the old key would go on encrypting with it. Each one listens for notices. */
async function requireStopped(client: Client): Promise<void> {
  const listeners = "select from pg_stat_activity where datname = current_database() and query = 'listen graft'";
  if ((await client.query(listeners)).rowCount === 0) return;
  throw new Refusal('wrong_state', 'Graft is running on this database. Stop every API process and worker first.');
}

/** Encrypts every secret anew, all or none. */
async function reseal(client: Client, oldKey: string, newKey: string): Promise<void> {
  const [from, to] = [deriveKey(oldKey, 'vault'), deriveKey(newKey, 'vault')];
  await client.query('begin');
  for (const { table, column } of (await client.query<{ table: string; column: string }>(SEALED_COLUMNS)).rows) {
    await client.query(`lock table ${table}`);
    const { rows } = await client.query<{ old: string }>(`select ${column} as old from ${table} where ${column} <> ''`);
    const pairs = rows.map(({ old }) => ({ old, fresh: seal(to, unseal(from, old)) }));
    await client.query(
      `update ${table} as target set ${column} = pair.fresh
       from json_to_recordset($1) as pair (old text, fresh text) where target.${column} = pair.old`,
      [JSON.stringify(pairs)],
    );
  }
  await client.query('commit');
}

export async function rotateKey(): Promise<void> {
  const settings = readEnvironment(process.env);
  const chosen = settings.GRAFT_NEW_SECRET_KEY;
  if (settings.GRAFT_SECRET_KEY && !chosen) {
    throw new Refusal('invalid_input', 'Set GRAFT_NEW_SECRET_KEY to the new key; try `openssl rand -base64 32`.');
  }
  await withRecords(settings, async (records) => {
    const { client, data } = records;
    await requireStopped(client);
    if (chosen) {
      await reseal(client, await requireKey(settings, records), chosen);
      data.remove('secret.key');
      return console.log('The secrets now have the new key. Start Graft with it as GRAFT_SECRET_KEY.');
    }
    // The new key is on disk before any secret has it, and a second run finishes one that was cut short.
    if (!(await opens(client, data.read('secret.key.next')))) {
      await reseal(client, await requireKey(settings, records), data.secret('secret.key.next'));
    }
    renameSync(data.file('secret.key.next'), data.file('secret.key'));
    console.log(`The secrets now have a new key, in ${data.file('secret.key')}.`);
  });
}
