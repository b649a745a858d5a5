import type { Call } from './runtime.ts';

/** Runs inside QuickJS: logs, timers, text and ids. */
export function platform(call: Call, waiting: Map<number, () => void>) {
  const shown = (value: unknown) => {
    if (typeof value !== 'object' || value instanceof Error) return String(value);
    try {
      return JSON.stringify(value);
    } catch {
      return String(value);
    }
  };
  const log = (...values: unknown[]) => call('log', values.map(shown).join(' '));

  class TextEncoder {
    encode(text = '') {
      return Uint8Array.from(call<number[]>('encode', String(text)));
    }
  }

  class TextDecoder {
    readonly encoding: string;
    constructor(encoding = 'utf-8') {
      this.encoding = encoding;
    }
    decode(bytes: ArrayBuffer) {
      return call<string>('decode', [...new Uint8Array(bytes)], this.encoding);
    }
  }

  // Graft bounds every request itself, and a write that has left cannot be taken back, so a signal does nothing.
  class AbortController {
    readonly signal = {};
    abort() {}
  }

  return {
    AbortController,
    AbortSignal: { timeout: () => ({}) },
    console: { log, info: log, warn: log, error: log, debug: log },
    setTimeout(wake: (...values: unknown[]) => void, ms = 0, ...values: unknown[]) {
      const id = call<number>('setTimer', Number(ms) || 0);
      waiting.set(id, () => wake(...values));
      return id;
    },
    clearTimeout: (id: number) => call('clearTimer', id),
    atob: (text: unknown) => call('atob', String(text)),
    btoa: (text: unknown) => call('btoa', String(text)),
    crypto: { randomUUID: () => call('uuid') },
    TextEncoder,
    TextDecoder,
  };
}
