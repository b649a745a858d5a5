import { dirname, join } from 'node:path';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import type { EgressPolicy } from '../egress/policy.ts';
import type { Ending } from './bubblewrap.ts';
import { Cell, removeJailed } from './cell.ts';
import { detectInstall } from './detect.ts';
import { filesIn, readWithin, textOf } from './files.ts';
import { lockCommand, namesOperatorsIndex, withOwnRegistry } from './locks.ts';
import { registriesOf } from './registries.ts';
import { changedTracked, noBubblewrap, setbackOf } from './setbacks.ts';
import { type Has, quote } from './shell.ts';
import { findToolchains, type Toolchains } from './toolchains.ts';
import { changedSince, snapshot } from './tracked.ts';
import type { Regenerated, Setback, Step, Verdict } from './verdict.ts';
import type { JailLimits } from './watch.ts';

export interface JailOptions {
  /** Where runs keep their files while they last. */
  workDir: string;
  /** Folders that no run may see, even inside a toolchain: Graft's data. */
  hidden: readonly string[];
  /** The operator's environment, which names toolchains and registries. None of it enters a run. */
  environment?: NodeJS.ProcessEnv;
  limits?: Partial<JailLimits>;
}

interface Request {
  /** A fresh checkout that shares no file with any other. Afterwards, only `removeJailed` may touch it. */
  dir: string;
  policy: EgressPolicy;
  /** The person's variables. Long values are masked in the log. */
  env?: Record<string, string>;
  /** Downloads kept between runs. Untrusted code writes to it, so it belongs to one copy alone. */
  cacheDir?: string;
  signal?: AbortSignal;
}

export interface TestRequest extends Request {
  test: string;
  /** Left out, it is detected from the checkout; empty, there is none. */
  install?: string;
}

export interface LockRequest extends Request {
  /** Where the checkout holds the release's lock file, beside the merged manifest. */
  path: string;
}

type Steps = Record<Step, (command: string) => Promise<Setback | undefined>>;

/** Runs untrusted commands in a checkout. A cancelled run rejects with its signal's reason. */
export class Jail {
  readonly #workDir: string;
  readonly #allowed: JailLimits;
  readonly #toolchains: Toolchains;
  readonly #registries: ReturnType<typeof registriesOf>;
  readonly #has: Has = (program) => this.#toolchains.find(program) !== undefined;

  constructor({ workDir, hidden, environment = process.env, limits: own }: JailOptions) {
    this.#workDir = workDir;
    this.#allowed = { ...limits.jail, ...own };
    this.#toolchains = findToolchains(environment, [workDir, ...hidden]);
    this.#registries = registriesOf(environment);
  }

  /** Installs, then tests. */
  async runTests(request: TestRequest): Promise<Verdict> {
    const install = request.install ?? (await detectInstall(filesIn(request.dir), request.test, this.#has));
    return this.#visit(request, async (steps) => {
      if (install?.trim()) {
        const dir = Buffer.from(request.dir);
        const before = await snapshot(dir);
        const setback = await steps.install(install);
        if (setback) return setback;
        const changed = await changedSince(before, dir);
        if (changed.length > 0) return changedTracked(changed);
      }
      return (await steps.test(request.test)) ?? { verdict: 'passed' as const };
    });
  }

  /** Brings a lock file in line with its manifest. Nothing else of the checkout is read back. */
  async regenerateLock(request: LockRequest): Promise<Regenerated> {
    const { dir, path } = request;
    const command = await lockCommand(path, filesIn(join(dir, dirname(path))));
    if (!command) throw new Refusal('invalid_input', `Graft cannot regenerate ${path}. Resolve it as a conflict.`);
    const original = await textOf(filesIn(dir), path);
    const { env } = await this.#registries(command);
    return this.#visit(request, async (steps) => {
      const setback = await steps.install(`cd ${quote(`./${dirname(path)}`)} && ${command}`);
      if (setback) return setback;
      const content = await readWithin(dir, path);
      if (content && !namesOperatorsIndex(content, original, env)) {
        return {
          verdict: 'regenerated' as const,
          content: withOwnRegistry(content, original, env.COREPACK_NPM_REGISTRY),
        };
      }
      const fault = content ? `would tie ${path} to this Graft's package index` : `left no ${path} that Graft can read`;
      const message = `Regenerating ${fault}. Resolve it as a conflict.`;
      return { verdict: 'install_failed' as const, failing: '', message };
    });
  }

  async #visit<Outcome>(request: Request, run: (steps: Steps) => Promise<Outcome>) {
    const { dir, policy, env = {}, cacheDir, signal } = request;
    const misnamed = Object.keys(env).find((name) => !/^[A-Za-z_]\w*$/.test(name));
    if (misnamed !== undefined) {
      throw new Refusal('invalid_input', `"${misnamed}" cannot name a variable. Use letters, digits and underscores.`);
    }
    const bwrap = process.platform === 'linux' && this.#toolchains.find('bwrap');
    if (!bwrap) return { ...noBubblewrap(), log: '', durationMs: 0 };

    const start = performance.now();
    const [allowed, toolchains, workDir] = [this.#allowed, this.#toolchains, this.#workDir];
    await using cell = await Cell.open({ bwrap, workDir, dir, env, toolchains, allowed, signal });
    const secrets = Object.values(env).filter((value) => value.length >= limits.jail.maskedLength);
    let log = '';
    const judge = (step: Step, ending: Ending) => {
      const masked = secrets.reduce((text, secret) => text.replaceAll(secret, '[masked]'), ending.log);
      log += masked;
      return setbackOf(step, { ...ending, log: masked }, allowed, this.#has);
    };
    const outcome = await run({
      test: async (command) => judge('test', await cell.test(command)),
      install: async (command) => {
        const setback = judge(
          'install',
          await cell.install(command, policy, await this.#registries(command), cacheDir),
        );
        // A cache that is full or spoilt would fail every later run too.
        if (setback && cacheDir) await removeJailed(cacheDir);
        return setback;
      },
    });
    return { ...outcome, log, durationMs: Math.round(performance.now() - start) };
  }
}
