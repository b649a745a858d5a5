import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startGitea } from './gitea.ts';
import { startGraft } from './graft.ts';
import { USED_PORTS } from './loopback.ts';

/** The one Graft and the one Gitea that journeys share. Each test keeps to persons of its own. */
export default async function setUp({ provide }) {
  const { gitea, stop: stopGitea } = await startGitea();
  const { url, dataDir, admin, stop } = await startGraft({ env: { GRAFT_ALLOW_HOSTS: gitea.host } }).catch(
    async (error) => {
      await stopGitea();
      throw error;
    },
  );
  process.env[USED_PORTS] = mkdtempSync(join(tmpdir(), 'graft-ports-'));
  provide('gitea', gitea);
  provide('graft', { url, dataDir, admin });
  return () => {
    rmSync(process.env[USED_PORTS], { recursive: true });
    return Promise.all([stop(), stopGitea()]);
  };
}
