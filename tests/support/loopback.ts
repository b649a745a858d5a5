import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { onLoopback as listen } from '../../cli/demo/loopback.ts';

/** Names a folder with an entry for each port that a server of this run has had. The shared Graft's set-up makes it. */
export const USED_PORTS = 'TESTS_USED_PORTS';

/**
 * Has a server listen on a port that no other of this run has had, unless one is named. The system hands ports out
 * again, and the shared Graft still allows, and may still call, the address of a server that has ended.
 */
export async function onLoopback(server, wanted = 0) {
  // A request that takes an idle connection just as the server closes it would be reset.
  server.keepAliveTimeout = 0;
  for (;;) {
    const listening = await listen(server, wanted);
    const used = process.env[USED_PORTS];
    if (wanted || !used || mkdirSync(join(used, String(listening.port)), { recursive: true })) return listening;
    await once(server.close(), 'close');
  }
}
