import { pino } from 'pino';
import { messageOf } from '../../proto/errors.ts';
import { environment } from './environment.ts';

export const log = pino({
  level: environment.GRAFT_LOG_LEVEL,
  timestamp: pino.stdTimeFunctions.isoTime,
  formatters: { level: (level) => ({ level }) },
  // An error's other fields can hold a query with its values, or a request with its headers.
  serializers: { err: (error: unknown) => (error instanceof Error && error.stack) || messageOf(error) },
});

/** For work that nobody waits on, because a later pass repeats it. */
export function inBackground(what: string, work: Promise<unknown>): void {
  work.catch((error: unknown) => log.warn({ cause: messageOf(error) }, `Could not ${what}`));
}
