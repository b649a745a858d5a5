import { startGitea } from './gitea.ts';
import { startGraft } from './graft.ts';

/** The one Graft and the one Gitea that journeys share. Each test keeps to persons of its own. */
export default async function setUp({ provide }) {
  const { gitea, stop: stopGitea } = await startGitea();
  const { url, dataDir, admin, stop } = await startGraft({ env: { GRAFT_ALLOW_HOSTS: gitea.host } }).catch(
    async (error) => {
      await stopGitea();
      throw error;
    },
  );
  provide('gitea', gitea);
  provide('graft', { url, dataDir, admin });
  return () => Promise.all([stop(), stopGitea()]);
}
