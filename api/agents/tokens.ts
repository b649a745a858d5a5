import { randomBytes } from 'node:crypto';
import { Refusal } from '../../proto/errors.ts';
import { sha256 } from '../vault/cipher.ts';

export const newToken = (): string => `graft_${randomBytes(32).toString('base64url')}`;

/** All that is stored of a token. */
export const traceOf = (token: string) => ({
  hash: sha256(token),
  prefix: token.slice(0, 10),
  lastFour: token.slice(-4),
});

/** The token in an Authorization header. */
export function bearerToken(header = ''): string {
  const token = /^bearer\s+(\S+)\s*$/i.exec(header)?.[1];
  if (token) return token;
  throw new Refusal('unauthenticated', 'No token came with this request. Send "Authorization: Bearer graft_…".');
}
