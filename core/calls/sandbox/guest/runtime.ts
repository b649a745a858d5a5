/** Asks the thread for one of its services. Arguments and results cross as JSON. */
export type Call = <T = void>(service: string, ...values: unknown[]) => T;

interface Head {
  id: number;
  status: number;
  statusText: string;
  url: string;
}
type Body = (exports: object, module: object, require: unknown) => Promise<unknown>;

/** Makes some of a module's globals. */
export type Part = (call: Call, waiting: Map<number, (event: Head) => void>) => object;

/**
 * Runs inside QuickJS, from its own source text, so it can use nothing from outside its body. It is no barrier,
 * since the module shares its globals; the process checks all that leaves.
 */
export function runtime(bridge: (json: string) => string, mark: string, parts: Part[]) {
  const { parse, stringify } = JSON;
  const waiting = new Map<number, (event: Head) => void>();
  const ask = (...call: unknown[]) => bridge(stringify(call));
  const call: Call = (...values) => parse(ask(...values));
  const scope = globalThis as Record<string, unknown>;
  for (const part of parts) Object.assign(scope, part(call, waiting));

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
  // JSON would write each of these as {}.
  const writes = (type: { prototype: object }, toJSON: (this: never) => unknown) =>
    Object.defineProperty(type.prototype, 'toJSON', { value: toJSON });
  writes(Map, function (this: Map<string, unknown>) {
    return Object.fromEntries(this);
  });
  writes(Set, function (this: Set<unknown>) {
    return [...this];
  });
  writes(Promise, () => {
    throw new TypeError('A Promise is not JSON. Use `await`, or `await Promise.all(…)` for a list.');
  });
  Math.random = () => call('random');

  const encode = (body: unknown) => {
    if (body === undefined || body === null) return {};
    if (typeof body === 'string') return { text: body };
    if (body instanceof ArrayBuffer) return { bytes: [...new Uint8Array(body)] };
    if (ArrayBuffer.isView(body)) return { bytes: [...new Uint8Array(body.buffer, body.byteOffset, body.byteLength)] };
    if (body instanceof FormData) return { multipart: [...body] };
    return body instanceof URLSearchParams ? { form: [...body] } : { text: JSON.stringify(body) };
  };

  scope.fetch = async (address: unknown, { method, headers, body }: RequestInit = {}) => {
    const request = { url: String(address), method, headers: [...new Headers(headers)], ...encode(body) };
    const id = call<number>('request', request);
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
      async json() {
        try {
          return exact(ask('json', id));
        } catch {
          throw new SyntaxError(`The reply (${status}) is not JSON: "${call<string>('text', id).slice(0, 200)}"`);
        }
      },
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

  async function main(body: Body, mode: string) {
    const input = exact(ask('input'));
    const module: { exports: Record<string, unknown> } = { exports: {} };
    Object.assign(scope, { input, baseUrl: call('baseUrl') });
    const returned = await body(module.exports, module, (name: string) => {
      throw new Error(`A module cannot import "${name}". Use the global fetch and plain JavaScript.`);
    });
    const { exports } = module;
    const functions = Object.values(exports).filter((value) => typeof value === 'function');
    const entry = [exports.default, exports, returned, functions.length === 1 && functions[0]].find(
      (value) => typeof value === 'function',
    );
    if (mode === 'describe') return { ...exports, callable: Boolean(entry), takesInput: Boolean(entry?.length) };
    if (entry) return entry(input, { fetch: scope.fetch, baseUrl: scope.baseUrl });
    if (returned === undefined && exports.default === undefined) call('log', 'The code has no result: use `return`.');
    return returned ?? exports.default;
  }

  return {
    start: (body: Body, mode: string) => main(body, mode).then((value) => JSON.stringify(value) ?? 'null'),
    wake(json: string) {
      const event: Head = parse(json);
      waiting.get(event.id)?.(event);
      waiting.delete(event.id);
    },
  };
}
