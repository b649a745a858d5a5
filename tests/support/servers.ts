import { execFileSync } from 'node:child_process';
import { createServer, type RequestListener } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { isIP } from 'node:net';
import { onTestFinished } from 'vitest';
import { onLoopback } from './loopback.ts';

/** A key and a certificate that is its own authority, in one text. */
export const selfSigned = (name = 'localhost', ...more: string[]) =>
  execFileSync(
    'openssl',
    `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -keyout - -subj /CN=${name} -addext subjectAltName=${isIP(name) ? 'IP' : 'DNS'}:${name}`
      .split(' ')
      .concat(more),
    { encoding: 'utf8', stdio: 'pipe' },
  );

/** A loopback server for one test, which counts its connections. With `pem`, it speaks TLS as localhost. */
export async function serve(listener: RequestListener = (_request, reply) => reply.end('hello'), pem?: string) {
  const server = pem ? createSecureServer({ key: pem, cert: pem }, listener) : createServer(listener);
  const { port, close } = await onLoopback(server);
  onTestFinished(close);
  const host = `${pem ? 'localhost' : '127.0.0.1'}:${port}`;
  const served = { port, host, url: `${pem ? 'https' : 'http'}://${host}`, connections: 0, server };
  server.on('connection', () => served.connections++);
  return served;
}
