import { hash } from 'node:crypto';
import { limits } from '../../proto/limits.ts';
import { wordsOf } from '../calls/actions.ts';

interface Nameable {
  key: string;
  operationId?: string;
}

export const snake = (text: string) => wordsOf(text.normalize('NFKD').replace(/\p{M}/gu, '')).join('_');
const digest = (text: string) => hash('sha256', text).slice(0, 6);

/** `GET /v1/pets/{id}/toys/{toyId}` is `get_pets_toys_by_toy_id`. */
function nameOfKey(key: string): string {
  const last = /\{([^{}]*)\}\/?$/.exec(key)?.[1];
  return snake(
    key.replace(/ (\/(api|rest|v\d[\w.]*)(?=\/))*/i, ' ').replace(/\{[^{}]*\}/g, '') + (last ? ` by ${last}` : ''),
  );
}

/** Without what FastAPI, Springfox and go-swagger append to a function's name. */
function nameOfId({ key, operationId = '' }: Nameable): string {
  const [method = '', path = ''] = key.split(' ');
  const appended = `${path.replace(/\W/g, '_')}_${method.toLowerCase()}`;
  const id = operationId.endsWith(appended) ? operationId.slice(0, -appended.length) : operationId;
  const name = snake(id.replace(/Using(GET|POST|PUT|PATCH|DELETE)(_\d+)?$|(?<=^[A-Z]\w{3,80})Params$/, ''));
  return /[a-z]{2}/.test(name) ? name : nameOfKey(key);
}

/** Cut between words, with a digest of the key so that it stays distinct. */
function marked(name: string, key: string, length: number): string {
  const room = Math.max(1, length - 7);
  const cut =
    name.length <= room
      ? name
      : name
          .slice(0, room + 1)
          .replace(/_[^_]*$/, '')
          .slice(0, room);
  return `${cut}_${digest(key)}`;
}

/** A name for each operation. It depends on no order, so it holds when the spec is rearranged or grows. */
export function namesOf(operations: Nameable[], vendor: string): string[] {
  const length = limits.calls.toolNameLength - vendor.length - '__'.length;
  const fit = (name: string, key: string) => (name.length > length ? marked(name, key, length) : name);
  let named = operations.map((operation) => ({ key: operation.key, name: fit(nameOfId(operation), operation.key) }));
  for (const rename of [
    (key: string) => fit(nameOfKey(key), key),
    (key: string) => marked(nameOfKey(key), key, length),
  ]) {
    const sharers = Map.groupBy(named, ({ name }) => name);
    named = named.map(({ key, name }) => ({ key, name: sharers.get(name)?.length === 1 ? name : rename(key) }));
  }
  return named.map(({ name }) => name);
}

/** The names of top-level inputs that every MCP client takes. One outside them can hide all of a server's tools. */
const SAFE_INPUT = /^[\w.-]{1,64}$/;

/** An input's own name if it is safe and free, else the nearest that is. `prefix` tells namesakes apart. */
export function inputName(wanted: string, taken: Set<string>, prefix: string): string {
  const safe = SAFE_INPUT.test(wanted) && wanted !== '__proto__';
  const plain = safe
    ? wanted
    : wanted
        .replace(/[^\w.-]+/g, '_')
        .slice(0, 50)
        .replace(/^_+|_+$/g, '') || 'field';
  const name =
    [plain, `${prefix}_${plain}`.slice(0, 64)].find((free) => !taken.has(free)) ??
    `${plain.slice(0, 50)}_${digest(prefix + wanted)}`;
  taken.add(name);
  return name;
}
