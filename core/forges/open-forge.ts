import type { ForgeKind } from '../../proto/git-hosts.ts';
import type { Forge, ForgeAccess } from './forge.ts';
import { giteaForge } from './gitea.ts';
import { plainForge } from './plain.ts';

const adapters: Record<ForgeKind, (access: ForgeAccess) => Forge | Promise<Forge>> = {
  gitea: giteaForge,
  // Octokit is loaded only by those who use it.
  github: async (access) => (await import('./github.ts')).githubForge(access),
  plain: plainForge,
};

export const openForge = async (kind: ForgeKind, access: ForgeAccess): Promise<Forge> => adapters[kind](access);
