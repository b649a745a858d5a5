import type { Refusal } from '../../proto/errors.ts';
import { minute } from '../../proto/limits.ts';
import type { Ending } from './bubblewrap.ts';
import { failingPart } from './log.ts';
import type { Has } from './shell.ts';
import { howToGet } from './toolchains.ts';
import type { Limit, Setback, Step } from './verdict.ts';
import type { JailLimits } from './watch.ts';

const noJail = (message: string): Setback => ({ verdict: 'unavailable', missing: 'jail', message });

export const noBubblewrap = (): Setback =>
  noJail(
    process.platform === 'linux'
      ? `Tests run in a jail, which needs bubblewrap 0.8 or later. ${howToGet('bwrap')}`
      : "Tests run in a jail, which needs Linux. Run Graft's container, or Graft itself in a Linux virtual machine.",
  );

const jailRefused = (log: string) =>
  noJail(
    `The jail could not start (${log.trim().split('\n').at(-1)}). It needs bubblewrap 0.8 or later and user namespaces. ` +
      'In a container, run as an ordinary user with the options seccomp=unconfined, apparmor=unconfined and ' +
      'systempaths=unconfined. On Ubuntu, give bwrap an AppArmor profile that allows userns. See docs/jail.md.',
  );

export const changedTracked = (paths: string[]): Setback => ({
  verdict: 'install_failed',
  failing: paths.slice(0, 20).join('\n'),
  message:
    `The install step changed ${paths[0]}${paths.length > 1 ? ` and ${paths.length - 1} more` : ''}, so the tests ` +
    'would not run on the tree that is pushed. Set an install command that leaves tracked files alone.',
});

function limitMessage(step: Step, limit: Limit, allowed: JailLimits): string {
  const size = (bytes: number) => `${Math.round(bytes / 2 ** 20)} MB`;
  const what = {
    time: `ran for more than ${Number((allowed[`${step}Ms`] / minute).toFixed(2))} minutes`,
    memory: `used more than ${size(allowed.memoryBytes)} of memory`,
    processes: `ran more than ${allowed.processes} processes at once`,
    disk: `used more than ${size(allowed.diskBytes)} of disk, or nearly filled the disk`,
    output: `printed more than ${size(allowed.outputBytes)}`,
  };
  return `The ${step} step ${what[limit]}, and was stopped. Set a command that does less.`;
}

/** What went wrong in a step, if anything did. */
export function setbackOf(
  step: Step,
  ending: Ending & { refusal?: Refusal },
  allowed: JailLimits,
  has: Has,
): Setback | undefined {
  if (ending.ended === 'never_started') return jailRefused(ending.log);
  if (ending.ended === 'exited' && ending.exitCode === 0) return;
  const failing = failingPart(ending.log);
  if (ending.ended === 'stopped') {
    return {
      verdict: 'limit_hit',
      step,
      limit: ending.limit,
      failing,
      message: limitMessage(step, ending.limit, allowed),
    };
  }
  const notFound = ending.log.matchAll(
    /^(?:\S*sh|make\S*|env): (?:(?:line )?\d+: )?\W?([\w+]+)\W?: (?:(?:command )?not found|No such file)/gm,
  );
  const missing = [...notFound].map(([, name]) => String(name)).find((name) => howToGet(name) && !has(name));
  if (missing) {
    const message = `The ${step} step needs ${missing}, which this machine lacks. ${howToGet(missing)}`;
    return { verdict: 'unavailable', missing, message };
  }
  const { exitCode, refusal } = ending;
  if (step === 'test') {
    return { verdict: 'failed', exitCode, failing, message: `The tests failed with exit code ${exitCode}.` };
  }
  const failed = `The install step failed with exit code ${exitCode}.`;
  if (refusal) return { verdict: 'unavailable', missing: 'host', message: `${failed} ${refusal.message}` };
  const message = `${failed} Read its log, then fix the manifest or set another install command.`;
  return { verdict: 'install_failed', failing, message };
}
