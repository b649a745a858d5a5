import { hash } from 'node:crypto';
import { createServer, request as forward } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { onLoopback } from '../../support/loopback.ts';

/** A repeatable stream of numbers from 0 up to 1. */
export function seeded(seed: string) {
  let drawn = 0;
  return () => hash('sha256', `${seed}:${drawn++}`, 'buffer').readUInt32BE() / 2 ** 32;
}

const faults = ['429', '500', 'dropped before', 'dropped after', 'hung'];

/** Stands in front of a server on loopback. While `rate` is above 0, that share of the requests goes wrong. */
export async function unreliable(target: string, random: () => number) {
  const front = { url: '', rate: 0, injected: 0, close: () => server.close().closeAllConnections() };
  const server = createServer((request, response) => {
    const fault = random() < front.rate ? faults[Math.floor(random() * faults.length)] : undefined;
    if (fault) front.injected++;
    if (fault === '429' || fault === '500') return void response.writeHead(+fault, { 'retry-after': '1' }).end();
    if (fault === 'dropped before') return void response.destroy();

    const { method, headers, url: path } = request;
    const onward = forward(target, { method, headers, path, agent: false }, async (reply) => {
      if (!fault) return void reply.pipe(response.writeHead(reply.statusCode, reply.headers));
      // The server has done the work, and the caller never hears of it.
      reply.resume();
      if (fault === 'hung') await sleep(3000);
      response.destroy();
    });
    request.on('error', () => onward.destroy()).pipe(onward.on('error', () => response.destroy()));
  });
  front.url = `http://${(await onLoopback(server)).host}`;
  return front;
}
