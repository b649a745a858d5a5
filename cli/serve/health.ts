import { get } from 'node:http';
import type { Environment } from '../../proto/environment.ts';
import { second } from '../../proto/limits.ts';

/** Whether the API on this machine says that the database, Temporal and a worker all answer. */
export function isHealthy({ GRAFT_HOST, GRAFT_PORT, GRAFT_URL }: Environment): Promise<boolean> {
  const headers = { host: new URL(GRAFT_URL).host };
  const target = { host: GRAFT_HOST, port: GRAFT_PORT, path: '/healthz', headers, agent: false };
  return new Promise((resolve) => {
    get({ ...target, signal: AbortSignal.timeout(10 * second) }, (reply) => {
      resolve(reply.resume().statusCode === 200);
    }).on('error', () => resolve(false));
  });
}
