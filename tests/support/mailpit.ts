import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect } from 'vitest';
import { ownPort } from './loopback.ts';

/** Starts a real Mailpit, from PATH, on free loopback ports. It keeps its mail in a temporary file of its own. */
export async function startMailpit(username: string, password: string) {
  const [http, smtp] = [await ownPort(), await ownPort()];
  const args = ['--listen', `127.0.0.1:${http}`, '--smtp', `127.0.0.1:${smtp}`, '--disable-version-check'];
  const server = spawn('mailpit', args, {
    env: { PATH: process.env.PATH, MP_UI_AUTH: `${username}:${password}` },
    stdio: 'ignore',
  });
  await once(server, 'spawn');
  const url = `http://127.0.0.1:${http}`;
  await expect.poll(() => fetch(`${url}/livez`).then(({ ok }) => ok)).toBe(true);
  return { url, stop: () => void server.kill() };
}
