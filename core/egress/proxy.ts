import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { errorStatus, isRefusal, messageOf, Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import type { Egress } from './egress.ts';
import { targetOf } from './policy.ts';

/** The guard as an HTTP proxy, for programs that open their own sockets. */
export interface EgressProxy extends AsyncDisposable {
  /** `http://graft:<password>@127.0.0.1:<port>`, or the socket's path. */
  readonly url: string;
  /** What the guard refused, or else could not reach. Programs report only a status, so callers tell the cause. */
  refusal(): Refusal | undefined;
  /** Ends every connection at once. */
  close(): Promise<void>;
}

const HOP_HEADERS = new Set(['connection', 'keep-alive', 'proxy-authorization', 'proxy-connection', 'upgrade']);
const CHALLENGE = 'Basic realm="graft"';

/** Raw headers, without those that concern one connection only. */
const endToEnd = (raw: string[]) => raw.filter((_, at) => !HOP_HEADERS.has(String(raw[at - (at % 2)]).toLowerCase()));

function addressOf(text: string): URL {
  const url = URL.parse(text);
  if (!url) throw new Refusal('invalid_input', 'This is a proxy. Name a whole address, with its host.');
  return url;
}

/** Listens on a loopback port behind a random password or, given a path in a private folder, on a unix socket. */
export async function openProxy(egress: Egress, socketPath?: string): Promise<EgressProxy> {
  const password = randomBytes(24).toString('hex');
  const expected = Buffer.from(`Basic ${btoa(`graft:${password}`)}`);
  const sockets = new Set<Duplex>();
  let remembered: Refusal | undefined;

  const admits = ({ headers }: IncomingMessage) => {
    const given = Buffer.from(headers['proxy-authorization'] ?? '');
    return socketPath !== undefined || (given.length === expected.length && timingSafeEqual(given, expected));
  };

  const hold = <T extends Duplex>(socket: T): T => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => socket.destroy());
    if (!server.listening) socket.destroy();
    return socket;
  };

  const remember = (error: unknown): Refusal => {
    const refusal = isRefusal(error)
      ? error
      : new Refusal('unreachable', `The connection to the host broke (${messageOf(error)}). Try again later.`);
    if (remembered?.code !== 'address_refused') remembered = refusal;
    return refusal;
  };

  async function forward(incoming: IncomingMessage, reply: ServerResponse) {
    const url = addressOf(incoming.url ?? '');
    const socket = hold(await egress.connect({ ...targetOf(url), plain: true }));
    const outgoing = request({
      createConnection: () => socket,
      method: incoming.method,
      path: url.pathname + url.search,
      headers: endToEnd(incoming.rawHeaders),
    });
    reply.on('close', () => socket.destroy());
    outgoing.on('error', () => socket.destroy());
    incoming.pipe(outgoing);
    const [answer] = (await once(outgoing, 'response')) as [IncomingMessage];
    reply.writeHead(answer.statusCode ?? 502, endToEnd(answer.rawHeaders));
    pipeline(answer, reply, () => {});
  }

  async function tunnel(incoming: IncomingMessage, client: Duplex, head: Buffer) {
    const target = targetOf(addressOf(`https://${incoming.url}`));
    const socket = hold(await egress.connect({ ...target, plain: target.port === 80 }));
    client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    socket.write(head);
    pipeline(client, socket, () => {});
    pipeline(socket, client, () => {});
  }

  // A push or a download takes as long as it takes: whoever opened the proxy limits the time.
  const server = createServer({ requestTimeout: 0 }, (incoming, reply) => {
    if (!admits(incoming)) return void reply.writeHead(407, { 'proxy-authenticate': CHALLENGE }).end();
    forward(incoming, reply).catch((error: unknown) => {
      const { code, message } = remember(error);
      if (reply.headersSent) reply.destroy();
      else reply.writeHead(errorStatus[code], { 'content-type': 'text/plain; charset=utf-8' }).end(message);
    });
  });
  server.on('connection', hold).on('connect', (incoming: IncomingMessage, client: Duplex, head: Buffer) => {
    const refuse = (head: string) => client.end(`HTTP/1.1 ${head}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n`);
    if (!admits(incoming)) return void refuse(`407 Proxy Authentication Required\r\nproxy-authenticate: ${CHALLENGE}`);
    tunnel(incoming, client, head).catch((error: unknown) => refuse(`${errorStatus[remember(error).code]} Refused`));
  });
  server.maxConnections = limits.egress.proxyConnections;
  await once(server.listen(socketPath ? { path: socketPath } : { host: '127.0.0.1', port: 0 }), 'listening');

  const close = async () => {
    const closed = new Promise((done) => server.close(done));
    for (const socket of sockets) socket.destroy();
    await closed;
  };
  return {
    url: socketPath ?? `http://graft:${password}@127.0.0.1:${(server.address() as AddressInfo).port}`,
    refusal: () => remembered,
    close,
    [Symbol.asyncDispose]: close,
  };
}
