import type { Forge } from './forge.ts';

/** Any git server over http: it knows of no parent, and takes a branch but no pull request. */
export const plainForge = (): Forge => ({ parent: async () => undefined });
