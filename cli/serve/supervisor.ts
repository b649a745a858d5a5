import { Refusal } from '../../proto/errors.ts';
import { Child, type Program } from './child.ts';

/** The exit code of a child that has said why it will not start (sysexits' EX_CONFIG). Trying again is no use. */
const refused = 78;
/** They span 11 seconds. A killed PostgreSQL does not start until the last of its old processes has gone. */
const startAttempts = 8;

/** Keeps a set of processes running. They start together, and stop tier by tier. */
export class Supervisor {
  /** Resolves on a signal to stop; rejects when a child cannot be kept running. */
  readonly ended: Promise<number>;
  private readonly ending = Promise.withResolvers<number>();
  private readonly tiers: Child[][];
  /** Until Graft has been ready, a child that keeps dying ends the start. Afterwards it is tried for ever. */
  hasBeenReady = false;
  isStopping = false;

  constructor(tiers: Program[][]) {
    this.tiers = tiers.map((programs) => programs.map((program) => new Child(program)));
    this.ended = this.ending.promise;
  }

  get children(): Child[] {
    return this.tiers.flat();
  }

  child(name: string): Child | undefined {
    return this.children.find(({ program }) => program.name === name);
  }

  start(onStarted: () => void): void {
    // npm passes on the Ctrl-C that the terminal also sent, so a second signal cannot mean "hurry".
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => this.ending.resolve(0));
    for (const child of this.children) {
      child.on('started', onStarted).on('died', (how) => this.mourn(child, how));
      child.keepRunning().catch(this.ending.reject);
    }
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    for (const tier of this.tiers) await Promise.all(tier.map((child) => child.stop()));
  }

  private mourn(child: Child, how: number | string): void {
    const death = `${child.program.name} stopped (${typeof how === 'number' ? `exit code ${how}` : how})`;
    if (how === refused) this.ending.resolve(1);
    else if (this.hasBeenReady) console.error(`${death}; starting it again.`);
    else if (child.failures >= startAttempts) {
      const cause = child.lastWords() || 'Its output above says why.';
      this.ending.reject(new Refusal('unavailable', `${death} each time it was started. ${cause}`));
    }
  }
}
