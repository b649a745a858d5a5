import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { loopback } from '../serve/ports.ts';

/** Has a server listen on loopback, on a free port unless one is named. */
export async function onLoopback(server: Server, wanted = 0): Promise<{ host: string; port: number; close(): void }> {
  await once(server.listen(wanted, loopback), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    host: `${loopback}:${port}`,
    port,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
