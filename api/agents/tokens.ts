import { randomBytes } from 'node:crypto';
import { sha256 } from '../vault/cipher.ts';

export const newToken = (): string => `graft_${randomBytes(32).toString('base64url')}`;

/** All that is stored of a token. */
export const traceOf = (token: string) => ({ hash: sha256(token), prefix: token.slice(0, 10), lastFour: token.slice(-4) });
