import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import type { Effect } from '../../proto/capability.ts';

/** A request that has not left. It holds no secret: the credential is added as it leaves. */
export interface VendorRequest {
  /** In upper case. */
  method: string;
  url: URL;
  /** Names in lower case. */
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

/** A request as a person or a dry run sees it: whole, and plain JSON. */
export interface ShownRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string;
  /** Set when the body is not text. */
  bodyEncoding?: 'base64';
}

/** What the classifier says of a request. */
export interface Classified {
  effect: Effect;
  /** `METHOD /path/{template}` or `mutation name`: what a standing approval or a reclassification names. */
  identity: string;
}

/** OAuth schemes arrive here as `bearer`, with their current access token. */
export type Credential =
  | { scheme: 'none' }
  | { scheme: 'bearer'; secret: string }
  | { scheme: 'header'; name: string; prefix?: string; secret: string }
  | { scheme: 'query'; name: string; secret: string }
  | { scheme: 'basic'; username: string; secret: string };

/** A connection, with its secret in the clear. */
export interface VendorAccess {
  baseUrl: string;
  /** Further `host` or `host:port` entries that may be called, and receive the secret. */
  hosts?: readonly string[];
  /** Constants, such as an API version. */
  headers?: Readonly<Record<string, string>>;
  credential: Credential;
  /** More to mask in replies, such as an OAuth client's secret. */
  otherSecrets?: readonly string[];
}

export function showRequest({ method, url, headers, body }: VendorRequest): ShownRequest {
  const shown = { method, url: url.href, headers };
  if (body === undefined) return shown;
  const bytes = Buffer.from(body);
  // PostgreSQL cannot store a NUL in text.
  if (isUtf8(bytes) && !bytes.includes(0)) return { ...shown, body: bytes.toString() };
  return { ...shown, body: bytes.toString('base64'), bodyEncoding: 'base64' };
}

/** The same for two requests exactly when the vendor would receive the same. */
export function hashRequest({ method, url, headers, body = '' }: VendorRequest): string {
  const head = JSON.stringify([method, url.href, Object.entries(headers).sort()]);
  return createHash('sha256').update(head).update(body).digest('hex');
}
