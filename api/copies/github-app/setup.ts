import { Injectable } from '@nestjs/common';
import type { Input } from '../../../proto/capability.ts';
import { Refusal } from '../../../proto/errors.ts';
import { createGithubApp, draftGithubApp, githubPaths, removeGithubApp } from '../../../proto/github-app.ts';
import { Database } from '../../database/database.ts';
import { Settings } from '../../persons/settings.ts';
import type { PersonActor } from '../../platform/actor.ts';
import { Serves } from '../../platform/capabilities.ts';
import { environment, isLocalInstall } from '../../platform/environment.ts';
import { Vault } from '../../vault/vault.ts';
import { siteOf } from '../git-hosts.ts';
import { GithubApp } from './entities.ts';
import { github, ONLY_APP } from './tokens.ts';
import { comeBack, leave } from './visits.ts';

export const ownUrl = (page: keyof typeof githubPaths): string => environment.GRAFT_URL + githubPaths[page];

/** Creates the app by GitHub's manifest flow, and forgets it. */
@Injectable()
export class GithubAppSetup {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly settings: Settings,
  ) {}

  @Serves(draftGithubApp)
  async draft(admin: PersonActor, { baseUrl: typed, organization, allowHost }: Input<typeof draftGithubApp>) {
    await this.refuseSecond();
    const baseUrl = siteOf(typed);
    await this.settings.admitAddresses([baseUrl], allowHost);
    const manifest = (await github()).manifestFor({
      home: environment.GRAFT_URL,
      created: ownUrl('created'),
      installed: ownUrl('connect'),
      authorized: ownUrl('authorized'),
      webhook: isLocalInstall ? undefined : ownUrl('webhook'),
    });
    const owner = organization ? `/organizations/${organization.replace('@', '')}` : '';
    const query = new URLSearchParams({ state: leave(this.vault, admin, 'create', { baseUrl }) });
    return { url: `${baseUrl}${owner}/settings/apps/new?${query}`, manifest: JSON.stringify(manifest) };
  }

  @Serves(createGithubApp)
  async create(admin: PersonActor, { code, state }: Input<typeof createGithubApp>) {
    const { baseUrl } = comeBack(this.vault, admin, 'create', state);
    const { convertManifest, installUrlOf } = await github();
    const keys = await convertManifest({ baseUrl, egress: await this.settings.egress() }, code);
    await this.db.exclusively('github-app', async () => {
      await this.refuseSecond();
      await this.db.create(GithubApp, { id: ONLY_APP, baseUrl, keys: this.vault.seal(JSON.stringify(keys)) });
    });
    return { url: installUrlOf(keys.html_url) };
  }

  @Serves(removeGithubApp)
  async remove() {
    await this.db.em.nativeDelete(GithubApp, ONLY_APP);
    return { ok: true } as const;
  }

  private async refuseSecond(): Promise<void> {
    if (await this.db.em.count(GithubApp)) {
      throw new Refusal(
        'already_exists',
        'This Graft has a GitHub app. Remove that one under Settings → GitHub first.',
      );
    }
  }
}
