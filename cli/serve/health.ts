import { once } from 'node:events';
import { get } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { second } from '../../proto/limits.ts';

const answers = z.object({ database: z.boolean(), temporal: z.boolean(), worker: z.boolean() });

/** Which of its parts answer, according to the API that listens here; nothing if it does not answer itself. */
export async function askHealth(at: { host: string; port: number }): Promise<Record<string, boolean> | undefined> {
  try {
    const request = get({ ...at, path: '/healthz', agent: false, signal: AbortSignal.timeout(10 * second) });
    const [reply] = await once(
      request.on('error', () => {}),
      'response',
    );
    return answers.parse(await json(reply));
  } catch {
    return undefined;
  }
}

export async function untilHealthy(at: { host: string; port: number }): Promise<void> {
  while (!Object.values((await askHealth(at)) ?? [false]).every(Boolean)) await sleep(50, null, { ref: false });
}
