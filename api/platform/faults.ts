import { randomUUID } from 'node:crypto';
import { isRefusal, messageOf, Refusal } from '../../proto/errors.ts';
import { log } from './log.ts';

// SQLSTATEs that PostgreSQL gives for a NUL in a statement, a parameter or JSON, and for half a surrogate pair.
const unstorable = /^(08P01|22021|22P05|22P02)$/;
const databaseDown = /^(ECONNREFUSED|ECONNRESET|EPIPE|08...|57P0.)$/;
// pg gives these no code.
const connectionLost =
  /^(Connection terminated|Client has encountered a connection error|timeout exceeded when trying)/;

/** What the caller is told of any error. A fault of Graft's own is logged, and only its reference goes out. */
export function asRefusal(error: unknown): Refusal {
  if (isRefusal(error)) return error;
  const code = error instanceof Error && 'code' in error ? String(error.code) : '';
  if (unstorable.test(code)) {
    return new Refusal('invalid_input', 'The input holds a NUL or a broken character. Remove it and try again.');
  }
  if (databaseDown.test(code) || connectionLost.test(messageOf(error))) {
    log.warn({ cause: messageOf(error) }, 'The database does not answer');
    return new Refusal('unavailable', 'The database does not answer. Try again shortly.');
  }
  const reference = randomUUID().slice(0, 8);
  log.error({ err: error, reference }, 'A call failed');
  if (code === '53100')
    return new Refusal('unavailable', "The database's disk is full. Free some space and try again.");
  return new Refusal('internal', `Graft failed at this. Try again; its log has the cause under ${reference}.`);
}
