import { createHash } from 'node:crypto';
import type { BodyPlan } from '../specs/operation.ts';
import { isObject, type JsonObject, own } from './json.ts';
import { addPairs, inlineOf, textOf } from './styles.ts';
import { invalidInput } from './validate.ts';

export interface EncodedBody {
  contentType: string;
  body: string | Uint8Array;
}

const BYTES = 'application/octet-stream';

/** The bytes of a file input: text as it is, or `{text}` or `{base64}`. */
function bytesOf(name: string, file: unknown): Buffer {
  if (!isObject(file)) return Buffer.from(textOf(file));
  if (typeof file.text === 'string' && file.base64 === undefined) return Buffer.from(file.text);
  if (typeof file.base64 !== 'string' || file.text !== undefined) throw invalidInput(`${name} needs text or base64`);
  const digits = file.base64.replace(/^data:[^,]*;base64,/, '').replace(/\s/g, '');
  if (!/^[\w+/-]*={0,2}$/.test(digits)) throw invalidInput(`${name}.base64 is not base64`);
  return Buffer.from(digits, 'base64');
}

function typeOfFile(name: string, file: unknown, declared: string): string {
  const given = isObject(file) ? file.contentType : undefined;
  if (given === undefined) return /[*,]/.test(declared) ? BYTES : declared;
  if (typeof given === 'string' && /^[\w.+-]+\/[ -~]+$/.test(given)) return given;
  throw invalidInput(`${name}.contentType must be a media type, such as image/png`);
}

function formOf({ fields }: BodyPlan, values: JsonObject): string {
  const pairs: string[] = [];
  for (const [name, value] of Object.entries(values)) {
    const { style = isObject(value) ? 'deepObject' : 'form', explode = true } = own(fields, name) ?? {};
    addPairs(pairs, name, value, { style, explode });
  }
  return pairs.join('&');
}

/** As browsers write a field's or a file's name. */
const quoted = (name: string) => `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`;

function partsOf(name: string, value: unknown, field: NonNullable<BodyPlan['fields']>[string] = {}): Buffer[] {
  const part = (head: string, content: Buffer) =>
    Buffer.concat([Buffer.from(`Content-Disposition: form-data; name=${quoted(name)}${head}\r\n\r\n`), content]);
  if (field.file) {
    return [value].flat().map((file) => {
      const filename = isObject(file) && typeof file.filename === 'string' ? file.filename : name;
      const type = typeOfFile(name, file, field.contentType ?? BYTES);
      return part(`; filename=${quoted(filename)}\r\nContent-Type: ${type}`, bytesOf(name, file));
    });
  }
  const { style = 'form', explode = true } = field;
  const repeats = Array.isArray(value) && explode && style !== 'json' && !value.some(isObject);
  if (repeats) return value.map((item) => part('', Buffer.from(textOf(item))));
  if (style === 'json' || isObject(value) || (Array.isArray(value) && explode)) {
    return [part('\r\nContent-Type: application/json', Buffer.from(textOf(value)))];
  }
  return [part('', Buffer.from(inlineOf(name, value, { style, explode }, String)))];
}

function multipartOf({ mediaType, fields }: BodyPlan, values: JsonObject): EncodedBody {
  const parts = Object.entries(values).flatMap(([name, value]) => partsOf(name, value, own(fields, name)));
  // Derived from the content: no part can hold it, and the same input gives the request that was approved.
  const digest = createHash('sha256');
  for (const part of parts) digest.update(part);
  const boundary = `graft-${digest.digest('hex').slice(0, 32)}`;
  const framed = parts.flatMap((part) => [Buffer.from(`--${boundary}\r\n`), part, Buffer.from('\r\n')]);
  return {
    contentType: `${mediaType}; boundary=${boundary}`,
    body: Buffer.concat([...framed, Buffer.from(`--${boundary}--\r\n`)]),
  };
}

export function encodeBody(plan: BodyPlan, value: unknown): EncodedBody {
  const { encoding, mediaType } = plan;
  if (encoding === 'json') return { contentType: mediaType, body: JSON.stringify(value) };
  if (encoding === 'raw') return { contentType: typeOfFile('body', value, mediaType), body: bytesOf('body', value) };
  if (encoding === 'form' && typeof value === 'string') return { contentType: mediaType, body: value };
  if (!isObject(value)) throw invalidInput('body must be an object of form fields');
  return encoding === 'form' ? { contentType: mediaType, body: formOf(plan, value) } : multipartOf(plan, value);
}
