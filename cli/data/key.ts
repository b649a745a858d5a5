import type { Client } from 'pg';
import { deriveKey, unseal } from '../../api/vault/cipher.ts';
import type { Environment } from '../../proto/environment.ts';
import { Refusal } from '../../proto/errors.ts';
import type { Records } from './database.ts';

/** Whether this is the key that encrypted the database. */
export async function opens(client: Client, key: string | undefined): Promise<boolean> {
  if (!key) return false;
  const { rows } = await client.query<{ sealed: string }>('select sealed from key_check');
  try {
    for (const { sealed } of rows) unseal(deriveKey(key, 'vault'), sealed);
    return true;
  } catch {
    return false;
  }
}

export async function requireKey(settings: Environment, { client, data }: Records): Promise<string> {
  const key = settings.GRAFT_SECRET_KEY ?? data.read('secret.key');
  if (key && (await opens(client, key))) return key;
  const source = settings.GRAFT_SECRET_KEY ? 'GRAFT_SECRET_KEY' : data.file('secret.key');
  throw new Refusal(
    'wrong_state',
    `${source} does not hold the key of this database. Set GRAFT_SECRET_KEY to that key.`,
  );
}
