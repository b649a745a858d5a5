import { DatabaseSync } from 'node:sqlite';

const busy = 5;
/** A connection that was collected as garbage would give up its lock. */
const held = new Set<DatabaseSync>();

/**
 * Locks a file until this process ends, however it ends. SQLite is Node's only way to the kernel's file locks,
 * which unlike a pid file cannot go stale.
 */
export function tryLock(file: string): boolean {
  const connection = new DatabaseSync(file);
  try {
    connection.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    held.add(connection);
    return true;
  } catch (error) {
    connection.close();
    if ((error as { errcode?: number }).errcode === busy) return false;
    throw error;
  }
}
