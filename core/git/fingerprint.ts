import { hash } from 'node:crypto';

/** A short name that is equal exactly when its parts are. */
export const fingerprintOf = (...parts: unknown[]): string => hash('sha256', JSON.stringify(parts)).slice(0, 32);
