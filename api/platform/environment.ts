import { isLocalhost, readEnvironment } from '../../proto/environment.ts';
import { Refusal } from '../../proto/errors.ts';

export const environment = readEnvironment(process.env);

export const graftUrl = new URL(environment.GRAFT_URL);
export const isLocalInstall = isLocalhost(graftUrl.hostname);

/** A setting that `graft serve` fills in when the operator does not. */
export function required(name: 'DATABASE_URL' | 'TEMPORAL_ADDRESS' | 'GRAFT_SECRET_KEY'): string {
  const value = environment[name];
  if (!value) throw new Refusal('invalid_input', `${name} is not set. Set it, or start Graft with \`graft serve\`.`);
  return value;
}
