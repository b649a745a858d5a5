import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { gitHost } from '../../cli/demo/git-host.ts';
import { onLoopback } from './loopback.ts';

export { gitEnvironment } from '../../cli/demo/git-host.ts';

/** A plain git host that keeps its requests. `before` may answer one itself, and says so by returning true. */
export async function serveGit(root, { before = (_request, _reply) => false, tls = undefined, port = 0 } = {}) {
  const requests = [];
  const serve = (request, reply) => {
    requests.push(request);
    if (!before(request, reply)) gitHost(root)(request, reply);
  };
  const { host, close } = await onLoopback(tls ? createSecureServer(tls, serve) : createServer(serve), port);
  return { host, url: `${tls ? 'https' : 'http'}://${host}`, requests, close };
}
