import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';

/** For git as a test runs it: with an identity, and none of this machine's configuration. */
export const gitEnvironment = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_EDITOR: 'true',
  GIT_AUTHOR_NAME: 'Author',
  GIT_AUTHOR_EMAIL: 'author@example.com',
  GIT_COMMITTER_NAME: 'Committer',
  GIT_COMMITTER_EMAIL: 'committer@example.com',
};

/**
 * Serves the repositories in a folder with git's own http backend, as a plain git host does. `before` may answer a
 * request itself, and says so by returning true.
 */
export async function serveGit(root, { before = (_request, _reply) => false, tls = undefined } = {}) {
  const requests = [];
  const serve = (request, reply) => {
    requests.push(request);
    if (before(request, reply)) return;
    const [path, query = ''] = request.url.split('?');
    const env = {
      ...gitEnvironment,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: 'pusher',
      REQUEST_METHOD: request.method,
      PATH_INFO: path,
      QUERY_STRING: query,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
      GIT_PROTOCOL: request.headers['git-protocol'],
    };
    const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    request.pipe(backend.stdin).on('error', () => {});
    reply.on('close', () => backend.kill());
    let head = Buffer.alloc(0);
    backend.stdout.on('data', function readHead(chunk) {
      head = Buffer.concat([head, chunk]);
      const end = head.indexOf('\r\n\r\n');
      if (end < 0) return;
      const { Status = '200', ...headers } = Object.fromEntries(
        head
          .toString('latin1', 0, end)
          .split('\r\n')
          .map((line) => line.split(': ')),
      );
      reply.writeHead(Number.parseInt(Status, 10), headers).write(head.subarray(end + 4));
      backend.stdout.off('data', readHead).pipe(reply);
    });
  };
  const server = tls ? createSecureServer(tls, serve) : createServer(serve);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${server.address().port}`;
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { host, url: `${tls ? 'https' : 'http'}://${host}`, requests, close };
}
