import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { loopback } from '../serve/ports.ts';

/** Has a server listen on a free loopback port. */
export async function onLoopback(server: Server): Promise<{ host: string; close(): void }> {
  await once(server.listen(0, loopback), 'listening');
  return {
    host: `${loopback}:${(server.address() as AddressInfo).port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
