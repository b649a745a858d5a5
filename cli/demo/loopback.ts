import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { loopback } from '../serve/ports.ts';

/** Has a server listen on loopback, on a free port unless one is named. */
export async function onLoopback(server: Server, port = 0): Promise<{ host: string; close(): void }> {
  await once(server.listen(port, loopback), 'listening');
  return {
    host: `${loopback}:${(server.address() as AddressInfo).port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
