import { createRequire } from 'node:module';
import { LRUCache } from 'lru-cache';
import type { RE2JS } from 're2js';
import { limits } from '../../proto/limits.ts';

const compiled = new LRUCache<string, RE2JS | false>({ max: 1000 });

function compile(pattern: string): RE2JS | false {
  // Loaded on first use: most tools have no pattern.
  const engine = (createRequire(import.meta.url)('re2js') as typeof import('re2js')).RE2JS;
  try {
    return engine.compile(engine.translateRegExp(pattern));
  } catch {
    return false;
  }
}

/**
 * Whether text surely fails a vendor's pattern. The engine runs in linear time, so no pattern can stall the process.
 * What it cannot judge cheaply (a lookahead, a very long text) is left to the vendor, and so is text past ASCII,
 * on which the vendor's engine may differ.
 */
export function breaksPattern(pattern: string, text: string): boolean {
  if (/[\u0080-\uffff]/.test(text)) return false;
  let program = compiled.get(pattern);
  if (program === undefined) {
    program = compile(pattern);
    compiled.set(pattern, program);
  }
  return program && program.programSize() * text.length <= limits.calls.patternSteps && !program.test(text);
}
