/** Asks the thread for one of its services. Arguments and results cross as JSON. */
export type Call = <T = void>(service: string, ...values: unknown[]) => T;

interface Head {
  id: number;
  status: number;
  statusText: string;
  url: string;
}
type Body = (exports: object, module: object, require: unknown) => Promise<unknown>;

/**
 * Runs inside QuickJS, from its own source text, so it can use nothing from outside its body. It is parsed for
 * every run: what few modules need is in the other files here, which load on first use. It is no barrier, since
 * the module shares its globals; the process checks all that leaves.
 */
export function runtime(bridge: (json: string) => string, lazy: string, mark: string) {
  const { parse, stringify } = JSON;
  const waiting = new Map<number, (event: Head) => void>();
  const ask = (...call: unknown[]) => bridge(stringify(call));
  const call: Call = (...values) => parse(ask(...values));
  const scope = globalThis as Record<string, unknown>;
  const define = (name: string, value: unknown) =>
    Object.defineProperty(scope, name, { value, writable: true, configurable: true });

  // Integers past 2^53 are BigInts here and bare digits in JSON; the mark carries them through as strings.
  const revive = (_key: string, value: unknown) =>
    typeof value === 'string' && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value;
  const exact = (json: string) => (json.startsWith(mark) ? parse(json.slice(mark.length), revive) : parse(json));
  let marked = false;
  Object.assign(BigInt.prototype, {
    toJSON() {
      marked = true;
      return mark + this;
    },
  });
  JSON.stringify = (...values: unknown[]) => {
    const json = Reflect.apply(stringify, JSON, values);
    return marked ? json?.replace(new RegExp(`"${mark}(-?\\d+)"`, 'g'), '$1') : json;
  };
  Math.random = () => call('random');

  for (const name of lazy.split(' ')) {
    const get = () => {
      const made = new Function(`return ${call('source', name)}`)()(call, waiting);
      for (const key in made) if (Object.getOwnPropertyDescriptor(scope, key)?.get) define(key, made[key]);
      return made[name];
    };
    Object.defineProperty(scope, name, { get, set: (value) => define(name, value), configurable: true });
  }

  scope.baseUrl = call('baseUrl');
  scope.fetch = async (address: unknown, init?: RequestInit) => {
    const parts = init ? (scope.requestParts as (init: RequestInit) => object)(init) : {};
    const id = call<number>('request', { ...parts, url: String(address) });
    const { status, statusText, url } = await new Promise<Head>((resolve) => waiting.set(id, resolve));
    const bytes = async () => Uint8Array.from(call<string>('bytes', id), (byte) => byte.charCodeAt(0));
    return {
      status,
      statusText,
      url,
      ok: Math.floor(status / 100) === 2,
      get headers() {
        return new Headers(call<Record<string, string>>('headers', id));
      },
      json: async () => exact(ask('json', id)),
      text: async () => call('text', id),
      bytes,
      arrayBuffer: async () => (await bytes()).buffer,
      clone() {
        return this;
      },
      toJSON() {
        throw new TypeError('A Response is not JSON. Use `await response.json()` or `await response.text()`.');
      },
    };
  };

  async function main(body: Body, describe: boolean) {
    const input = exact(ask('input'));
    const module: { exports: Record<string, unknown> } = { exports: {} };
    scope.input = input;
    const returned = await body(module.exports, module, (name: string) => {
      throw new Error(`A module cannot import "${name}". Use the global fetch and plain JavaScript.`);
    });
    const { exports } = module;
    const functions = Object.values(exports).filter((value) => typeof value === 'function');
    const entry = [exports.default, exports, returned, functions.length === 1 && functions[0]].find(
      (value) => typeof value === 'function',
    );
    if (describe) return { ...exports, callable: Boolean(entry), takesInput: Boolean(entry?.length) };
    return entry ? entry(input, { fetch: scope.fetch, baseUrl: scope.baseUrl }) : (returned ?? exports.default);
  }

  return {
    start: (body: Body, describe: boolean) => main(body, describe).then((value) => JSON.stringify(value) ?? 'null'),
    wake(json: string) {
      const event: Head = parse(json);
      waiting.get(event.id)?.(event);
      waiting.delete(event.id);
    },
  };
}
