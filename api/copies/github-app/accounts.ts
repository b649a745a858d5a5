import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Input } from '../../../proto/capability.ts';
import { isRefusal } from '../../../proto/errors.ts';
import { connectGithubUser, disconnectGithubUser, getGithubApp, startGithubSignIn } from '../../../proto/github-app.ts';
import { Actions } from '../../actions/actions.ts';
import { Database } from '../../database/database.ts';
import { Settings } from '../../persons/settings.ts';
import type { PersonActor } from '../../platform/actor.ts';
import { Serves } from '../../platform/capabilities.ts';
import { isLocalInstall } from '../../platform/environment.ts';
import { notFound } from '../../platform/input.ts';
import { Vault } from '../../vault/vault.ts';
import { GitHost } from '../entities.ts';
import { GitHosts } from '../git-hosts.ts';
import { GithubAccount } from './entities.ts';
import { ownUrl } from './setup.ts';
import { GithubAppTokens, github, ONLY_APP } from './tokens.ts';
import { comeBack, leave } from './visits.ts';

/** Ties a person to a GitHub account by a sign-in there. The `installation_id` in GitHub's redirects is never believed. */
@Injectable()
export class GithubAccounts {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly settings: Settings,
    private readonly actions: Actions,
    private readonly hosts: GitHosts,
    private readonly tokens: GithubAppTokens,
  ) {}

  @Serves(getGithubApp)
  async read({ personId }: PersonActor) {
    const app = await this.tokens.app();
    if (!app) return { app: null, user: null };
    const { name, html_url: url, webhook_secret } = app.keys;
    const account = await this.accountOf(personId);
    return {
      app: { name, url, installUrl: app.installUrl, webhook: !isLocalInstall && Boolean(webhook_secret) },
      user: account && { login: account.login, accounts: account.installedOn },
    };
  }

  @Serves(startGithubSignIn)
  async signIn(person: PersonActor, { installed }: Input<typeof startGithubSignIn>) {
    const { baseUrl, keys } = await this.requiredApp();
    const verifier = randomBytes(32).toString('base64url');
    const state = leave(this.vault, person, 'signIn', { verifier, installed });
    return { url: (await github()).signInUrl(baseUrl, keys, { redirectUri: ownUrl('authorized'), verifier }, state) };
  }

  @Serves(connectGithubUser)
  async connect(person: PersonActor, { code, state }: Input<typeof connectGithubUser>) {
    const { personId } = person;
    const { verifier, installed } = comeBack(this.vault, person, 'signIn', state);
    const { baseUrl, keys, installUrl } = await this.requiredApp();
    const site = { baseUrl, egress: await this.settings.egress() };
    const signIn = { redirectUri: ownUrl('authorized'), verifier };
    const { user, accounts } = await (await github()).identify(site, keys, signIn, code);

    const host = await this.actions.oneAtATime(personId, async () => {
      // A token that the host already has is kept, for repositories that lack the app.
      const had = await this.db.update(GitHost, { personId, baseUrl }, { forge: 'github' });
      if (!had) await this.hosts.create(person, { forge: 'github', baseUrl });
      const host = await this.db.em.findOneOrFail(GitHost, { personId, baseUrl });
      await this.db.em.nativeDelete(GithubAccount, { gitHostId: host.id });
      const account = { appId: ONLY_APP, userId: user.id, login: user.login, installedOn: accounts };
      await this.db.create(GithubAccount, { gitHostId: host.id, ...account });
      return host;
    });
    const uncovered = await this.hosts.answerCovered(person, host, (repo) => this.covers(host, repo));
    return { url: !installed && (uncovered > 0 || accounts.length === 0) ? installUrl : ownUrl('settings') };
  }

  @Serves(disconnectGithubUser)
  async disconnect({ personId }: PersonActor) {
    const account = await this.accountOf(personId);
    if (account) await this.db.em.nativeDelete(GithubAccount, { gitHostId: account.gitHostId });
    return { ok: true } as const;
  }

  private async covers(host: GitHost, repo: string): Promise<boolean> {
    return this.tokens.tokenFor(host, repo, 'write').then(Boolean, (error: unknown) => {
      if (isRefusal(error)) return false;
      throw error;
    });
  }

  private async accountOf(personId: string) {
    const hosts = await this.hosts.of(personId);
    return this.db.em.findOne(GithubAccount, { gitHostId: { $in: hosts.map(({ id }) => id) } });
  }

  private async requiredApp() {
    return (await this.tokens.app()) ?? notFound('GitHub app', 'An admin can create it under Settings → GitHub.');
  }
}
