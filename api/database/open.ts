import { Migrator } from '@mikro-orm/migrations';
import { MikroORM } from '@mikro-orm/postgresql';
import { messageOf, Refusal } from '../../proto/errors.ts';
import { second } from '../../proto/limits.ts';
import { whenUp } from '../platform/lifecycle.ts';
import { allTables } from './columns.ts';
import { Database } from './database.ts';
import { migrationsList } from './migrations.ts';

export function openOrm(clientUrl: string): Promise<MikroORM> {
  return MikroORM.init({
    clientUrl,
    entities: allTables(),
    extensions: [Migrator],
    implicitTransactions: false,
    ensureDatabase: false,
    ignoreUndefinedInQuery: false,
    // Two stay open, as a new connection costs the first call after a pause more than all its queries.
    pool: { min: 2, max: 10, idleTimeoutMillis: 10 * second },
    driverOptions: { connectionTimeoutMillis: 30 * second },
    logger: () => {},
    schemaGenerator: { skipTables: ['rate'] },
    migrations: { migrationsList, snapshot: false, silent: true, tableName: 'migration' },
  });
}

/** Connects, and brings the schema up to this release under a lock that every process shares. */
export async function openDatabase(url: string): Promise<Database> {
  const orm = await openOrm(url);
  const pool = await orm.em.getConnection().getNativeClient();
  const lock = await whenUp('PostgreSQL', () => pool.connect().catch(refuseCredentials));
  try {
    await lock.query("select pg_advisory_lock(hashtextextended('migrate', 0))");
    const executed = await orm.migrator.getExecuted();
    if (executed.some(({ name }) => !migrationsList.some((known) => known.name === name))) {
      throw new Refusal(
        'wrong_state',
        'The database was written by a newer Graft. Upgrade Graft, or restore a backup.',
      );
    }
    if (executed.length < migrationsList.length) await orm.migrator.up();
  } finally {
    // Closing the connection frees the lock.
    lock.release(true);
  }
  return new Database(orm, pool);
}

function refuseCredentials(error: Error & { code?: string }): never {
  if (!/^(28...|3D000)$/.test(error.code ?? '')) throw error;
  throw new Refusal('invalid_input', `PostgreSQL refused the connection (${messageOf(error)}). Check DATABASE_URL.`);
}
