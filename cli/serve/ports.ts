import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { Refusal } from '../../proto/errors.ts';

export const loopback = '127.0.0.1';

/** Ports that a server of this process's will listen on, and may not yet. */
const spokenFor = new Set<number>();

/** The code of the error that listening there gives, if any. */
async function obstacle(host: string, port: number): Promise<string | undefined> {
  const server = createServer().listen(port, host);
  try {
    await once(server, 'listening');
    await once(server.close(), 'close');
    return undefined;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code;
  }
}

export async function requireFreePort(host: string, port: number): Promise<void> {
  spokenFor.add(port);
  const code = await obstacle(host, port);
  if (!code) return;
  const messages: Record<string, string> = {
    EADDRINUSE: `Port ${port} is already in use. Stop what is using it, or set GRAFT_PORT to another.`,
    EACCES: `This user may not listen on port ${port}. Set GRAFT_PORT to 1024 or higher.`,
  };
  const otherwise = `Cannot listen on ${host} (${code}). Set GRAFT_HOST to an address of this machine.`;
  throw new Refusal('invalid_input', messages[code] ?? otherwise);
}

/**
 * A free loopback port, from below the range that the system hands out by itself:
 * there an outgoing connection could take the port while its server restarts.
 */
export async function freePort(from = 15_000, below = 32_000): Promise<number> {
  for (;;) {
    const port = randomInt(from, below);
    if (spokenFor.has(port)) continue;
    spokenFor.add(port);
    const code = await obstacle(loopback, port);
    if (!code) return port;
    if (code !== 'EADDRINUSE') throw new Refusal('unavailable', `Cannot listen on ${loopback} (${code}).`);
  }
}
