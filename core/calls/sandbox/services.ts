import { hash, randomUUID } from 'node:crypto';
import { limits } from '../../../proto/limits.ts';
import { resolveUrl } from '../address.ts';
import type { Events } from './events.ts';
import type { Start } from './messages.ts';

/** Starts a string that stands for a long integer. No vendor can know it. */
export const MARK = `#${randomUUID()}:`;

const URL_PARTS = [
  'href',
  'protocol',
  'username',
  'password',
  'host',
  'hostname',
  'port',
  'pathname',
  'search',
  'hash',
] as const;
const partsOf = (url: URL) => Object.fromEntries([...URL_PARTS, 'origin' as const].map((part) => [part, url[part]]));
const utf8 = new TextDecoder();

/** Marks the integers that a double would round, and the text as holding some. */
function withExactIntegers(json: string): string {
  if (!/\d{16}/.test(json)) return json;
  const reviver = (_key: string, value: unknown, { source = '' } = {}) =>
    typeof value === 'number' && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? MARK + source : value;
  return MARK + JSON.stringify(JSON.parse(json, reviver));
}

/** All that a module can ask of its thread, as a function from a call in JSON to its result in JSON. */
export function servicesFor(start: Start, events: Events, logs: string[]): (call: string) => string {
  let draws = 0;
  let logRoom = limits.sandbox.logLength;
  const draw = () => hash('sha256', `${start.seed}/${draws++}`);
  // With no path, it is the base URL itself, as a GraphQL endpoint is.
  const urlOf = (address: string) =>
    /^(\?|$)/.test(address) ? new URL(address, start.baseUrl) : resolveUrl(start.baseUrl, address);
  const textOf = (id: number) => utf8.decode(events.reply(id).body);

  const services = {
    baseUrl: () => start.baseUrl.replace(/\/$/, ''),
    request: (request: { url: string }) => events.request({ ...request, url: urlOf(request.url).href }),
    headers: (id: number) => events.reply(id).headers,
    text: textOf,
    bytes: (id: number) => Buffer.from(events.reply(id).body).toString('latin1'),
    setTimer: (ms: number) => events.setTimer(ms),
    clearTimer: (id: number) => events.clearTimer(id),
    log(line: string) {
      if (logRoom <= 0) return;
      logs.push(line.length < logRoom ? line : `${line.slice(0, logRoom)}… (the log is cut here)`);
      logRoom -= line.length + 1;
    },
    random: () => Number.parseInt(draw().slice(0, 13), 16) / 2 ** 52,
    uuid: () => draw().replace(/(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-a$4-$5'),
    parseUrl: (address: string, base?: string) => partsOf(base ? new URL(address, base) : urlOf(address)),
    setUrl(href: string, part: (typeof URL_PARTS)[number], value: string) {
      const url = new URL(href);
      if (URL_PARTS.includes(part)) url[part] = value;
      return partsOf(url);
    },
    parseQuery: (query: string) => [...new URLSearchParams(query)],
    formatQuery: (pairs: [string, string][]) => String(new URLSearchParams(pairs)),
    encode: (text: string) => [...Buffer.from(String(text))],
    decode: (bytes: number[], encoding: string) => new TextDecoder(encoding).decode(Uint8Array.from(bytes.values())),
    atob,
    btoa,
  };

  return (call) => {
    const [name, ...values] = JSON.parse(call) as [string, ...number[]];
    if (name === 'input') return withExactIntegers(start.input);
    if (name === 'json') return withExactIntegers(textOf(Number(values[0])));
    if (!Object.hasOwn(services, name)) throw new TypeError('No such service.');
    return JSON.stringify(Reflect.apply(services[name as keyof typeof services], undefined, values) ?? null);
  };
}
