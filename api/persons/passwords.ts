import { hash, verify } from 'argon2';

// OWASP's argon2id setting with the least memory for two passes: 19 MiB.
const cost = { memoryCost: 19_456, timeCost: 2, parallelism: 1 };

export const hashPassword = (password: string): Promise<string> => hash(password.normalize('NFKC'), cost);

/** Takes as long with no hash as with one, so that the time does not tell which emails have an account. */
export async function passwordMatches(stored: string | undefined, password: string): Promise<boolean> {
  if (stored) return verify(stored, password.normalize('NFKC'));
  await hashPassword(password);
  return false;
}
