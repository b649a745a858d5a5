import { type ChildProcess, spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { second } from '../../proto/limits.ts';
import { signal } from './orphans.ts';

/** How long a child may take to stop before it is killed. */
const stopMs = 30 * second;
/** A child that dies sooner than this after its start has failed to start. */
const steadyMs = 30 * second;

export interface Program {
  name: string;
  command: string[];
  env: NodeJS.ProcessEnv;
  stopSignal: 'SIGINT' | 'SIGTERM';
  /** Where its output goes; without one it shares ours. */
  log?: string;
  /** Runs before each start. */
  prepare?(): Promise<void>;
}

/**
 * Becomes the program, leaving a shell that waits on a pipe from the supervisor. If the supervisor is killed,
 * the pipe closes and the shell stops the program.
 */
const tether = (stopSignal: string) =>
  `( (read -r _ <&3; kill -s ${stopSignal.slice(3)} $$) >/dev/null 2>&1 & ); exec "$@" 3<&-`;

/** One supervised process, started again whenever it dies. */
export class Child extends EventEmitter<{ started: []; died: [how: number | string] }> {
  readonly program: Program;
  /** Deaths in a row, each soon after its start. */
  failures = 0;
  private process?: ChildProcess;
  private kept?: Promise<void>;
  private readonly stopping = new AbortController();

  constructor(program: Program) {
    super();
    this.program = program;
  }

  get pid(): number | undefined {
    return this.process?.pid;
  }

  /** Settles once the child has been stopped; rejects if it cannot be prepared. */
  keepRunning(): Promise<void> {
    this.kept ??= this.loop();
    return this.kept;
  }

  /** Asks the child to stop, and kills it if it takes too long. */
  async stop(): Promise<void> {
    this.stopping.abort();
    this.process?.kill(this.program.stopSignal);
    const patience = setTimeout(() => this.kill(), stopMs);
    await Promise.allSettled([this.kept]);
    clearTimeout(patience);
  }

  kill(): void {
    this.process?.kill('SIGKILL');
  }

  /** The end of its log, which says why it died. */
  lastWords(): string {
    const { log } = this.program;
    return log ? readFileSync(log, 'utf8').trimEnd().split('\n').slice(-5).join('\n') : '';
  }

  private async loop(): Promise<void> {
    const { signal: stopped } = this.stopping;
    while (!stopped.aborted) {
      await this.program.prepare?.();
      if (stopped.aborted) return;
      const began = Date.now();
      const how = await this.runOnce();
      if (stopped.aborted) return;
      this.failures = Date.now() - began < steadyMs ? this.failures + 1 : 1;
      this.emit('died', how);
      await sleep(Math.min(50 * 2 ** this.failures, 5 * second), null, { signal: stopped }).catch(() => {});
    }
  }

  private runOnce(): Promise<number | string> {
    const { name, command, env, log, stopSignal } = this.program;
    const output = log ? openSync(log, 'a', 0o600) : 'inherit';
    // A group of its own keeps Ctrl-C from it, so that the children stop in order.
    const child = spawn('/bin/sh', ['-c', tether(stopSignal), `graft-${name}`, ...command], {
      env,
      detached: true,
      stdio: ['ignore', output, output, 'pipe'],
    });
    if (output !== 'inherit') closeSync(output);
    this.process = child;
    this.emit('started');
    return new Promise((resolve) => {
      child.once('error', (error) => resolve(error.message));
      child.once('exit', (code, killedBy) => {
        // Takes the tether along, and whatever else the child left behind.
        if (child.pid) signal(-child.pid, 'SIGKILL');
        child.stdio[3]?.destroy();
        this.process = undefined;
        resolve(code ?? String(killedBy));
      });
    });
  }
}
