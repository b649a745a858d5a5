import type { Call } from './runtime.ts';

type Pair = [string, string];

/** Runs inside QuickJS. The thread parses and encodes, so these behave as the platform's own do. */
export function web(call: Call) {
  /** Names with several values each, in order. */
  class Pairs {
    pairs: Pair[] = [];
    constructor(init?: object) {
      const given = init && Symbol.iterator in init ? (init as Iterable<Pair>) : Object.entries(init ?? {});
      // Left out, as in a JSON body, where the platform would send the word "undefined".
      for (const [name, value] of given) if (value !== undefined) this.pairs.push([this.key(name), String(value)]);
    }
    key(name: string) {
      return String(name);
    }
    change(pairs: Pair[]) {
      this.pairs = pairs;
    }
    append(name: string, value: unknown) {
      this.pairs.push([this.key(name), String(value)]);
      this.change(this.pairs);
    }
    set(name: string, value: unknown) {
      const at = this.pairs.findIndex(([key]) => key === this.key(name));
      const others = this.pairs.filter(([key]) => key !== this.key(name));
      this.change(others.toSpliced(at < 0 ? others.length : at, 0, [this.key(name), String(value)]));
    }
    delete(name: string) {
      this.change(this.pairs.filter(([key]) => key !== this.key(name)));
    }
    getAll(name: string) {
      return this.pairs.filter(([key]) => key === this.key(name)).map(([, value]) => value);
    }
    get(name: string) {
      return this.getAll(name)[0] ?? null;
    }
    has(name: string) {
      return this.getAll(name).length > 0;
    }
    sort() {
      this.change(this.pairs.toSorted(([a], [b]) => Number(a > b) - Number(a < b)));
    }
    forEach(visit: (value: string, name: string) => void) {
      for (const [name, value] of this.pairs) visit(value, name);
    }
    keys() {
      return this.pairs.map(([name]) => name).values();
    }
    values() {
      return this.pairs.map(([, value]) => value).values();
    }
    entries() {
      return this.pairs.values();
    }
    [Symbol.iterator]() {
      return this.entries();
    }
    get size() {
      return this.pairs.length;
    }
  }

  class Headers extends Pairs {
    override key(name: string) {
      return String(name).toLowerCase();
    }
    override get(name: string) {
      return this.has(name) ? this.getAll(name).join(', ') : null;
    }
  }

  class FormData extends Pairs {}

  class URLSearchParams extends Pairs {
    constructor(init?: object | string) {
      super(typeof init === 'string' ? call<Pair[]>('parseQuery', init) : init);
    }
    override toString() {
      return call<string>('formatQuery', this.pairs);
    }
  }

  class URL {
    #parts: Record<string, string>;
    readonly searchParams = new URLSearchParams();
    constructor(address: unknown, base?: unknown) {
      this.#parts = call('parseUrl', String(address), base && String(base));
      this.searchParams.pairs = call('parseQuery', this.#parts.search);
      this.searchParams.change = (pairs) => {
        this.searchParams.pairs = pairs;
        this.#parts = call('setUrl', this.#parts.href, 'search', String(this.searchParams));
      };
    }
    static {
      for (const part of 'href origin protocol username password host hostname port pathname search hash'.split(' ')) {
        Object.defineProperty(URL.prototype, part, {
          get(this: URL) {
            return this.#parts[part];
          },
          set(this: URL, value) {
            this.#parts = call('setUrl', this.#parts.href, part, String(value));
            this.searchParams.pairs = call('parseQuery', this.#parts.search);
          },
        });
      }
    }
    toString() {
      return this.#parts.href;
    }
    toJSON() {
      return this.#parts.href;
    }
  }

  return { Headers, FormData, URLSearchParams, URL };
}
