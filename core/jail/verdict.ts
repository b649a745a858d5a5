export type Step = 'install' | 'test';
export type Limit = 'time' | 'memory' | 'processes' | 'disk' | 'output';

/** Each `message` names the cause and the next step; `failing` is the part of the log that shows it. */
export type Setback =
  | { verdict: 'failed'; message: string; failing: string; exitCode: number }
  | { verdict: 'install_failed'; message: string; failing: string }
  | { verdict: 'limit_hit'; message: string; failing: string; step: Step; limit: Limit }
  /** This machine lacks the jail, a toolchain or a host that the install needs, which says nothing about the tree. */
  | { verdict: 'unavailable'; message: string; missing: string };

interface Run {
  log: string;
  durationMs: number;
}

export type Verdict = Run & ({ verdict: 'passed' } | Setback);
export type Regenerated = Run & ({ verdict: 'regenerated'; content: Buffer } | Setback);
