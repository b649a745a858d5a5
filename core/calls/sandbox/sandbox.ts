import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { jsonObject } from '../../../proto/capability.ts';
import { Refusal } from '../../../proto/errors.ts';
import { limits, second } from '../../../proto/limits.ts';
import type { Diagnostic, Ending, Start } from './messages.ts';
import { Pool } from './pool.ts';
import { type HostFetch, supervise } from './supervise.ts';

export interface ModuleRun {
  /** Whose turn it takes in the pool: an agent's id. */
  owner: string;
  source: string;
  baseUrl: string;
  /** JSON. */
  input?: string;
  fetch: HostFetch;
  /** An earlier run's, to repeat its random values and its clock. */
  seed?: string;
  now?: number;
}

const declarations = z.object({
  callable: z.literal(true, 'Export the tool as `export default async function (input) { … }`.'),
  takesInput: z.boolean(),
  name: z.string('`name` is a string, such as "list_alerts".').optional(),
  description: z.string('`description` is a string.').optional(),
  inputSchema: z
    .looseObject(
      { type: z.literal('object', '`inputSchema` has the type "object".').default('object') },
      '`inputSchema` is a JSON Schema, written as a plain object.',
    )
    .optional(),
  example: jsonObject.optional(),
});
export type Declarations = Omit<z.infer<typeof declarations>, 'callable'>;

const { computeMs, runMs, memoryBytes, outputBytes } = limits.sandbox;
const MB = 2 ** 20;
const exceeded = {
  compute: `It computed for over ${computeMs / second} s and was stopped. Look for an endless loop.`,
  time: `It ran for over ${runMs / second} s and was stopped. Do less in one run, or look for an endless loop.`,
  memory: `It ran out of its ${memoryBytes / MB} MB of memory and was stopped. Hold less at once.`,
  stack: 'It nested too deeply and was stopped. Look for endless recursion.',
  output: `Its result is over ${outputBytes / MB} MB. Return only what is needed.`,
};

/** Runs modules, each in a pristine QuickJS whose only way out is the caller's `fetch`. */
export class Sandbox {
  readonly pool = new Pool();
  readonly #transpiled = new LRUCache<string, string>({
    maxSize: 4 * MB,
    sizeCalculation: (code, source) => code.length + source.length + 1,
  });

  /** The result as JSON. A module's own failure is `module_failed`, with `diagnostics` and `logs`. */
  run(run: ModuleRun): Promise<{ json: string; logs: string[] }> {
    return this.#perform('run', run);
  }

  /** Loads a module, with no network, and reads what it says of itself. It fails as `run` does. */
  async check(module: Pick<ModuleRun, 'owner' | 'source' | 'baseUrl'>): Promise<Declarations> {
    const fetch = () =>
      Promise.reject(moduleFailed([{ message: 'Call fetch inside `export default async function (input) { … }`.' }]));
    const { json } = await this.#perform('describe', { ...module, fetch });
    if (json.length > limits.request.textLength) {
      throw moduleFailed([{ message: `Its exports are over ${limits.request.textLength} characters. Export less.` }]);
    }
    const parsed = declarations.safeParse(JSON.parse(json));
    if (parsed.success) return parsed.data;
    throw moduleFailed(
      parsed.error.issues.map(({ message, path }) => {
        const at = module.source.split('\n').findIndex((line) => line.includes(`const ${String(path[0])}`));
        return quoted({ message, line: at + 1 || undefined }, module.source);
      }),
    );
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  async #perform(mode: Start['mode'], run: ModuleRun) {
    const { owner, source, baseUrl, input = '{}', seed = randomUUID(), now = Date.now() } = run;
    if (source.length > limits.request.textLength) {
      throw new Refusal('too_large', `A module has at most ${limits.request.textLength} characters. Shorten it.`);
    }
    const thread = await this.pool.take(owner);
    const known = this.#transpiled.get(source);
    const program = known === undefined ? { source } : { code: known };
    const { ending, logs, code, refused } = await supervise(
      thread,
      { type: 'start', mode, program, input, baseUrl, seed, now },
      run.fetch,
      (reusable) => this.pool.giveBack(owner, thread, reusable),
    );
    if (code !== undefined) this.#transpiled.set(source, code);
    if (refused) throw refused.reason;
    if (ending.kind === 'returned') return { json: ending.json, logs };
    throw moduleFailed([quoted(diagnosticOf(ending), source)], logs);
  }
}

function diagnosticOf(ending: Ending): Diagnostic {
  if (ending.kind === 'threw') return ending.diagnostic;
  return { message: ending.kind === 'exceeded' ? exceeded[ending.limit] : 'It was stopped.' };
}

function quoted(diagnostic: Diagnostic, source: string): Diagnostic {
  const text = diagnostic.line && source.split('\n')[diagnostic.line - 1]?.trim().slice(0, 200);
  return text ? { ...diagnostic, text } : { message: diagnostic.message };
}

export function moduleFailed(diagnostics: Diagnostic[], logs: string[] = []): Refusal {
  const said = diagnostics.map(({ line, message }) => (line ? `Line ${line}: ${message}` : message)).join(' ');
  return new Refusal('module_failed', `The module failed. ${said}`, { diagnostics, ...(logs.length > 0 && { logs }) });
}
