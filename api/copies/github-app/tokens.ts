import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { AppKeys } from '../../../core/forges/github-app.ts';
import { Refusal } from '../../../proto/errors.ts';
import { limits } from '../../../proto/limits.ts';
import { Database } from '../../database/database.ts';
import { Settings } from '../../persons/settings.ts';
import { Vault } from '../../vault/vault.ts';
import type { GitHost } from '../entities.ts';
import { GithubAccount, GithubApp } from './entities.ts';

/** Octokit is loaded only by those who use it. */
export const github = () => import('../../../core/forges/github-app.ts');

export const ONLY_APP = 'app';

/** The app, and the tokens that it gives a person's syncs. */
@Injectable()
export class GithubAppTokens {
  private readonly kept = new LRUCache<string, string>({
    max: limits.githubApp.tokensKept,
    ttl: limits.githubApp.tokenKeptMs,
  });

  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly settings: Settings,
  ) {}

  async app() {
    const row = await this.db.em.findOne(GithubApp, ONLY_APP);
    if (!row) return;
    const keys: AppKeys = JSON.parse(this.vault.unseal(row.keys));
    return { baseUrl: row.baseUrl, keys, installUrl: (await github()).installUrlOf(keys.html_url) };
  }

  /** Nothing on a host that has no app. Where the app does not let the person in, refuses with `credential_missing`. */
  async tokenFor(host: GitHost, path: string, access: 'read' | 'write'): Promise<string | undefined> {
    const app = host.forge === 'github' ? await this.app() : undefined;
    if (app?.baseUrl !== host.baseUrl) return;
    const where = { baseUrl: host.baseUrl, repo: path };
    const account = await this.db.em.findOne(GithubAccount, { gitHostId: host.id });
    if (!account) {
      const message = `Graft has no way into ${path}. Connect a GitHub account under Settings → GitHub, or add a token.`;
      throw new Refusal('credential_missing', message, where);
    }
    const user = { id: account.userId, login: account.login };
    const key = JSON.stringify([app.baseUrl, app.keys.id, user.id, path.toLowerCase(), access]);
    const kept = this.kept.get(key);
    if (kept) return kept;
    const site = { baseUrl: app.baseUrl, egress: await this.settings.egress() };
    const token = await (await github()).repositoryToken(site, app.keys, { user, path, access });
    this.kept.set(key, token);
    return token;
  }
}
