import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { onLoopback as listen } from '../../cli/demo/loopback.ts';
import { freePort } from '../../cli/serve/ports.ts';

/** Names a folder with an entry for each port that a server of this run has had. The shared Graft's set-up makes it. */
export const USED_PORTS = 'TESTS_USED_PORTS';

/** Takes a port for this run, unless it has been taken before. */
function claim(port) {
  const used = process.env[USED_PORTS];
  return !used || mkdirSync(join(used, String(port)), { recursive: true });
}

/** A port for a program to listen on, below those that a Graft picks for its own servers, so it stays free in a restart. */
export async function ownPort() {
  for (;;) {
    const port = await freePort(11_000, 15_000);
    if (claim(port)) return port;
  }
}

/**
 * Has a server listen on a port that no other of this run has had, unless one is named. The system hands ports out
 * again, and the shared Graft still allows, and may still call, the address of a server that has ended.
 */
export async function onLoopback(server, wanted = 0) {
  // A request that takes an idle connection just as the server closes it would be reset.
  server.keepAliveTimeout = 0;
  for (;;) {
    const listening = await listen(server, wanted);
    if (wanted || claim(listening.port)) return listening;
    await once(server.close(), 'close');
  }
}
