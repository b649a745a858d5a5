import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { devNull } from 'node:os';
import { Refusal } from '../../proto/errors.ts';
import { limits, minute } from '../../proto/limits.ts';

export type Config = Record<string, string>;

/** Where and how git runs. Configuration travels in the environment, which other users cannot read. */
export interface Place {
  cwd: string;
  env?: Record<string, string>;
  config?: Config;
  signal?: AbortSignal;
}

export interface Exit {
  code: number;
  stdout: Buffer;
  stderr: string;
}

const CONFIG: Config = {
  'core.hooksPath': devNull,
  'core.attributesFile': devNull,
  'core.fsmonitor': 'false',
  'protocol.allow': 'never',
  'gc.auto': '0',
  'maintenance.auto': 'false',
};

/** Nothing of the operator's reaches git, so no filter, merge driver or credential helper is ever defined. */
export function environmentOf({ env, config }: Place): Record<string, string> {
  const settings = Object.entries({ ...CONFIG, ...config });
  return {
    PATH: process.env.PATH ?? '',
    HOME: devNull,
    LC_ALL: 'C',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_ATTR_NOSYSTEM: '1',
    GIT_NO_REPLACE_OBJECTS: '1',
    GIT_TERMINAL_PROMPT: '0',
    GIT_CONFIG_COUNT: String(settings.length),
    ...Object.fromEntries(
      settings.flatMap(([key, value], at) => [
        [`GIT_CONFIG_KEY_${at}`, key],
        [`GIT_CONFIG_VALUE_${at}`, value],
      ]),
    ),
    ...env,
  };
}

export const gitFailed = (command: string | undefined, stderr: string): Refusal =>
  new Refusal('git_failed', `git ${command} failed: ${stderr.trim().slice(-1000) || 'it gave no reason'}`);

export const tooMuchOutput = (): Refusal =>
  new Refusal('too_large', 'This history is too large to read at once. Set a base that is closer to the release.');

export interface Running {
  child: ChildProcessWithoutNullStreams;
  /** Rejects when git could not start, was stopped or ran out of time. */
  exited: Promise<Omit<Exit, 'stdout'>>;
  stop(reason: unknown): void;
}

export function startGit(place: Place, args: readonly string[]): Running {
  const { signal } = place;
  signal?.throwIfAborted();
  // In a group of its own, so that stopping it stops the programs that it started.
  const child = spawn('git', args, { cwd: place.cwd, env: environmentOf(place), detached: true });
  let stopped: unknown;
  let stderr = '';
  const stop = (reason: unknown) => {
    stopped ??= reason;
    try {
      if (child.pid && child.exitCode === null) process.kill(-child.pid);
    } catch {
      // It has just ended by itself.
    }
  };
  const cancel = () => stop(signal?.reason);
  const timer = setTimeout(() => {
    stop(new Refusal('timeout', `git ${args[0]} took over ${limits.git.commandMs / minute} minutes. Try again later.`));
  }, limits.git.commandMs);
  signal?.addEventListener('abort', cancel);
  // A closed pipe shows in the exit status.
  child.stdin.on('error', () => {});
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-8000);
  });
  const exited = new Promise<Omit<Exit, 'stdout'>>((resolve, reject) => {
    child.on('error', (error) => reject(gitFailed(args[0], error.message)));
    child.on('close', (code) => (stopped ? reject(stopped) : resolve({ code: code ?? 128, stderr })));
  }).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', cancel);
  });
  return { child, exited, stop };
}

/** Runs git to its end, whatever its exit status. */
export async function tryGit(place: Place, args: readonly string[], input?: Buffer | string): Promise<Exit> {
  const { child, exited, stop } = startGit(place, args);
  const chunks: Buffer[] = [];
  let size = 0;
  child.stdout.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size > limits.git.outputBytes) stop(tooMuchOutput());
    else chunks.push(chunk);
  });
  child.stdin.end(input);
  return { ...(await exited), stdout: Buffer.concat(chunks) };
}

export async function runGit(place: Place, args: readonly string[], input?: Buffer | string): Promise<Buffer> {
  const { code, stdout, stderr } = await tryGit(place, args, input);
  if (code !== 0) throw gitFailed(args[0], stderr);
  return stdout;
}
