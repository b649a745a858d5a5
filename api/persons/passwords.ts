import { argon2, randomBytes, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';

// OWASP's argon2id setting with the least memory for two passes: 19 MiB.
const cost = { memory: 19_456, passes: 2, parallelism: 1, tagLength: 32 };

const stretch = (password: string, nonce: Buffer) =>
  promisify(argon2)('argon2id', { ...cost, message: password.normalize('NFKC'), nonce });

export const newPassword = (): string => randomBytes(15).toString('base64url');

/** `<salt>.<hash>`, in base64url. */
export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16);
  return [salt, await stretch(password, salt)].map((part) => part.toString('base64url')).join('.');
}

/** Takes as long with no hash as with one, so that the time does not tell which emails have an account. */
export async function passwordMatches(stored: string | undefined, password: string): Promise<boolean> {
  const [salt = randomBytes(16), hash] = stored?.split('.').map((part) => Buffer.from(part, 'base64url')) ?? [];
  const tried = await stretch(password, salt);
  return hash !== undefined && timingSafeEqual(hash, tried);
}
