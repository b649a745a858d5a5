import { setTimeout as sleep } from 'node:timers/promises';
import { isRefusal, messageOf } from '../../proto/errors.ts';
import { second } from '../../proto/limits.ts';
import { log } from './log.ts';

/** Tries until a server that may still be starting answers. A refusal is final. */
export async function whenUp<T>(server: string, attempt: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      if (isRefusal(error)) throw error;
      if (tries % 100 === 0) log.warn({ cause: messageOf(error) }, `Still waiting for ${server}`);
      await sleep(100);
    }
  }
}

/** The exit code that tells a supervisor that starting again will not help (EX_CONFIG). */
const REFUSED = 78;

/** Runs a process: `start` gives the function that stops it gracefully. */
export async function runProcess(start: () => Promise<() => Promise<void>>): Promise<void> {
  process.on('unhandledRejection', (err) => log.error({ err }, 'Unhandled rejection'));
  try {
    const stop = await start();
    await new Promise((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
    await Promise.race([stop(), sleep(25 * second)]);
    process.exit(0);
  } catch (error) {
    if (isRefusal(error)) console.error(error.message);
    else log.fatal({ err: error }, 'Stopped by a fault');
    process.exit(isRefusal(error) ? REFUSED : 1);
  }
}
