import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const builtCommand = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** Runs a program to its end, and gives its exit code and what it printed. */
export const run = (file: string, args: string[], options = {}) =>
  new Promise<{ code: number; out: string; err: string }>((resolve) => {
    execFile(file, args, options, (error, out, err) => resolve({ code: error ? error.code : 0, out, err }));
  });

/** The built `graft` command, past its launcher, with these settings. */
export const graftWith =
  (env: Record<string, string | undefined>) =>
  (...args: string[]) =>
    run(process.execPath, [builtCommand, ...args], { env });
