import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, join } from 'node:path';

export const root = join(import.meta.dirname, '../..');

/** Runs one step of the set-up, and shows its output only if it fails. */
export async function step(title: string, [file = '', ...args]: string[], folder = '.'): Promise<void> {
  console.error(`${title}…`);
  const PATH = [join(root, 'node_modules/.bin'), process.env.PATH].join(delimiter);
  // A test runner's NODE_ENV would make a development build.
  const env = { ...process.env, PATH, NODE_ENV: 'production' };
  const child = spawn(file, args, { cwd: join(root, folder), env, stdio: ['ignore', 'pipe', 'pipe'] });
  const [out, err, [code]] = await Promise.all([child.stdout.toArray(), child.stderr.toArray(), once(child, 'close')]);
  if (code !== 0) throw new Error(`${title} failed:\n${Buffer.concat([...out, ...err])}`);
}
