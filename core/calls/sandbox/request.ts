import { hash } from 'node:crypto';
import { z } from 'zod';
import { Refusal } from '../../../proto/errors.ts';
import type { VendorRequest } from '../request.ts';

const pairs = z.array(z.tuple([z.string(), z.string()]));
const asked = z.object({
  url: z.string(),
  method: z
    .string()
    .toUpperCase()
    .regex(/^(?!CONNECT$|TRACE$)[A-Z]{1,20}$/, 'its method is not one that fetch sends')
    .default('GET'),
  headers: z
    .array(
      z.tuple([
        z
          .string()
          .toLowerCase()
          .regex(/^[\w!#$%&'*+.^`|~-]+$/, "a header's name is not valid"),
        z
          .string()
          .trim()
          .regex(/^[\t\x20-\x7e\xa0-\xff]*$/, "a header's value is not one line of Latin-1 text"),
      ]),
    )
    .default([]),
  text: z.string().optional(),
  bytes: z.array(z.number()).optional(),
  form: pairs.optional(),
  multipart: pairs.optional(),
});

/** The transport's own, which `fetch` ignores too. A reply in an encoding of the module's choice could pass the mask. */
const RESERVED =
  /^(host|accept-encoding|content-length|transfer-encoding|connection|keep-alive|upgrade|expect|te|trailer|proxy-.*)$/;

const invalid = (why: string) => new Refusal('module_failed', `The module made a request that cannot be sent: ${why}.`);

/** What a module gave `fetch`, checked and encoded. */
export function requestOf(given: unknown): VendorRequest {
  const parsed = asked.safeParse(given);
  if (!parsed.success) throw invalid(parsed.error.issues[0]?.message ?? 'it is malformed');
  const { method } = parsed.data;
  const url = new URL(parsed.data.url);
  if (url.username || url.password) throw invalid('its URL holds a user name or password. Graft adds the credential');
  url.hash = '';
  const headers = new Map<string, string>();
  for (const [name, value] of parsed.data.headers) {
    if (!RESERVED.test(name)) headers.set(name, headers.has(name) ? `${headers.get(name)}, ${value}` : value);
  }
  const { body, type } = bodyOf(parsed.data);
  if (body !== undefined && ['GET', 'HEAD'].includes(method)) throw invalid(`a ${method} has no body. Name the method`);
  if (type && (parsed.data.multipart || !headers.has('content-type'))) headers.set('content-type', type);
  return { method, url, headers: Object.fromEntries(headers), body };
}

function bodyOf({ text, bytes, form, multipart }: z.infer<typeof asked>): {
  body?: string | Uint8Array;
  type?: string;
} {
  if (form) return { body: String(new URLSearchParams(form)), type: 'application/x-www-form-urlencoded' };
  if (bytes) return { body: Uint8Array.from(bytes), type: 'application/octet-stream' };
  if (multipart) {
    // Taken from the content, so that the same form is the same request, as an approval needs.
    const boundary = hash('sha256', JSON.stringify(multipart)).slice(0, 40);
    const parts = multipart.map(([name, value]) => {
      const quoted = name.replace(/["\r\n]/g, encodeURIComponent);
      return `--${boundary}\r\nContent-Disposition: form-data; name="${quoted}"\r\n\r\n${value}\r\n`;
    });
    return { body: `${parts.join('')}--${boundary}--\r\n`, type: `multipart/form-data; boundary=${boundary}` };
  }
  if (text === undefined) return {};
  return { body: text, type: /^\s*[[{]/.test(text) ? 'application/json' : 'text/plain; charset=utf-8' };
}
