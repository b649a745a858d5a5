import { Refusal } from '../../../proto/errors.ts';
import { isObject, type JsonObject } from '../json.ts';

/** Where a part was cut, as the place to read on from. Offsets count a list's items, an object's fields or characters. */
export interface Cut {
  /** A JSON Pointer. */
  path: string;
  offset: number;
  total: number;
}

export interface Part {
  data: unknown;
  /** Empty when nothing after the offset was left out. */
  more: Cut[];
}

/** A value with less room than this is left for a later part. */
const LEAST_ROOM = 400;

const pointer = (path: string, key: string | number) =>
  `${path}/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`;

/** The length of a value's JSON, counted only until it passes `most`. */
function sizeOf(value: unknown, most: number): number {
  if (typeof value === 'string' && value.length > most) return value.length;
  let size = 2;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length && size <= most; index++) size += sizeOf(value[index], most - size) + 1;
  } else if (isObject(value)) {
    for (const key in value) {
      if (size > most) break;
      size += key.length + 4 + sizeOf(value[key], most - size);
    }
  } else size = JSON.stringify(value)?.length ?? 0;
  return size;
}

export const fits = (value: unknown, room: number): boolean => sizeOf(value, room) <= room;

function fitText(text: string, offset: number, room: number): string {
  let piece = text.slice(offset, offset + room);
  while (piece.length > 2 && !fits(piece, room + 2)) piece = piece.slice(0, piece.length * 0.75);
  return piece.length > 1 ? piece.replace(/[\ud800-\udbff]$/, '') : piece;
}

/** Whole items; only a first item that is too large by itself is cut. */
function fitList(list: unknown[], from: Omit<Cut, 'total'>, room: number, more: Cut[]): unknown[] {
  const items: unknown[] = [];
  let left = room;
  for (let index = from.offset; index < list.length; index++) {
    left -= sizeOf(list[index], left) + 1;
    if (left >= 0) items.push(list[index]);
    else if (items.length > 0 || room < LEAST_ROOM) return items;
    else return [fit(list[index], { path: pointer(from.path, index), offset: 0 }, room - LEAST_ROOM / 2, more)];
  }
  return items;
}

/** Small fields whole, such as a total beside a long list, and the large ones cut to share what is left. */
function fitObject(object: JsonObject, from: Omit<Cut, 'total'>, room: number, more: Cut[]): JsonObject {
  const taken: { key: string; large: boolean }[] = [];
  let left = room;
  for (const key of Object.keys(object).slice(from.offset)) {
    const size = sizeOf(object[key], room / 2);
    const large = size > room / 2;
    const needs = key.length + 4 + (large ? LEAST_ROOM : size);
    if (needs > left && (taken.length > 0 || room < LEAST_ROOM)) break;
    left -= needs;
    taken.push({ key, large });
  }
  const share = LEAST_ROOM / 2 + left / taken.filter(({ large }) => large).length;
  return Object.fromEntries(
    taken.map(({ key, large }) => [
      key,
      large ? fit(object[key], { path: pointer(from.path, key), offset: 0 }, share, more) : object[key],
    ]),
  );
}

function fit(value: unknown, from: Omit<Cut, 'total'>, room: number, more: Cut[]): unknown {
  if (from.offset === 0 && fits(value, room)) return value;
  const cut = <T>(piece: T, shown: number, total: number) => {
    if (from.offset + shown < total) more.push({ path: from.path, offset: from.offset + shown, total });
    return piece;
  };
  if (typeof value === 'string') {
    const piece = fitText(value, from.offset, Math.max(2, Math.floor(room)));
    return cut(piece, piece.length, value.length);
  }
  if (Array.isArray(value)) {
    const items = fitList(value, from, room, more);
    return cut(items, items.length, value.length);
  }
  if (!isObject(value)) return value;
  const fields = fitObject(value, from, room, more);
  return cut(fields, Object.keys(fields).length, Object.keys(value).length);
}

/** As much of a value as fits in `room` characters of JSON, always well formed, with every cut named. */
export function partOf(value: unknown, from: Omit<Cut, 'total'>, room: number): Part {
  const more: Cut[] = [];
  return { data: fit(value, from, room, more), more };
}

export function valueAt(value: unknown, path: string): unknown {
  let node = value;
  for (const step of path.split('/').slice(1)) {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
    if (typeof node !== 'object' || node === null || !Object.hasOwn(node, key)) {
      throw new Refusal('invalid_input', `The result has nothing at ${path}. Use a path from "more", or leave it out.`);
    }
    node = (node as JsonObject)[key];
  }
  return node;
}
