import { createHmac, timingSafeEqual } from 'node:crypto';

const HEADERS = ['x-hub-signature-256', 'x-gitea-signature', 'x-forgejo-signature'];

/** Whether a webhook's body was signed with this secret, as GitHub, Gitea and Forgejo sign it: HMAC-SHA256 in hex. */
export function isSigned(body: Uint8Array, headers: Record<string, unknown>, secret: string): boolean {
  const expected = createHmac('sha256', secret).update(body).digest();
  return HEADERS.some((name) => {
    const given = Buffer.from(String(headers[name] ?? '').replace(/^sha256=/, ''), 'hex');
    return given.length === expected.length && timingSafeEqual(given, expected);
  });
}
