import { spawn } from 'node:child_process';
import type { RequestListener } from 'node:http';

/** For git with an identity, and none of this machine's configuration. */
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

/** Serves the repositories in a folder with git's own http backend, as a plain git host does. */
export const gitHost =
  (root: string): RequestListener =>
  (request, reply) => {
    const [path, query = ''] = String(request.url).split('?');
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
      GIT_PROTOCOL: request.headers['git-protocol']?.toString(),
    };
    const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    request.pipe(backend.stdin).on('error', () => {});
    reply.on('close', () => backend.kill());
    backend.on('error', () => reply.destroy()).on('close', () => reply.headersSent || reply.destroy());
    let head = Buffer.alloc(0);
    backend.stdout.on('data', function readHead(chunk: Buffer) {
      head = Buffer.concat([head, chunk]);
      const end = head.indexOf('\r\n\r\n');
      if (end < 0) return;
      const lines = head.toString('latin1', 0, end).split('\r\n');
      const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
      reply.writeHead(Number.parseInt(Status, 10), headers).write(head.subarray(end + 4));
      backend.stdout.off('data', readHead).pipe(reply);
    });
  };
