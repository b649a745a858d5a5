import { Injectable } from '@nestjs/common';
import type { Forge } from '../../core/forges/forge.ts';
import { openForge } from '../../core/forges/open-forge.ts';
import { parseRepo } from '../../core/git/address.ts';
import type { Remote } from '../../core/git/types.ts';
import { isRefusal, Refusal } from '../../proto/errors.ts';
import { Settings } from '../persons/settings.ts';
import { Vault } from '../vault/vault.ts';
import type { GitHost } from './entities.ts';
import { GitHosts } from './git-hosts.ts';
import { GithubAppTokens } from './github-app/tokens.ts';

/** The host whose credential an address may be sent: of those that it lies under, the nearest. */
export const hostOf = (hosts: GitHost[], url: string): GitHost | undefined =>
  hosts
    .filter(({ baseUrl }) => url.toLowerCase().startsWith(`${baseUrl.toLowerCase()}/`))
    .sort((one, other) => other.baseUrl.length - one.baseUrl.length)[0];

/** The addresses that a typed repository could stand for. Only an http address names its host in full. */
export function addressesOf(typed: string, hosts: Pick<GitHost, 'baseUrl'>[]): string[] {
  const { form, origin, path, url } = parseRepo(typed);
  if (form === 'http') return [url];
  const named = hosts.filter(
    ({ baseUrl }) => form === 'short' || new URL(baseUrl).hostname === new URL(origin).hostname,
  );
  return named.length > 0 ? named.map(({ baseUrl }) => parseRepo(`${baseUrl}/${path}`).url) : [url];
}

/** Joins repositories to the credentials and forges of a person's git hosts. */
@Injectable()
export class Remotes {
  constructor(
    private readonly hosts: GitHosts,
    private readonly appTokens: GithubAppTokens,
    private readonly vault: Vault,
    private readonly settings: Settings,
  ) {}

  /** A copy's own repository, which needs a git host. */
  async origin(personId: string, url: string, signal?: AbortSignal): Promise<{ remote: Remote; forge: Forge }> {
    const host = hostOf(await this.hosts.of(personId), url);
    if (!host)
      throw new Refusal('credential_missing', `No git host covers ${url}. Add one under Settings → Git hosts.`);
    const repo = pathOn(host, url);
    const credential = await this.credentialFor(host, repo, 'write');
    const egress = await this.settings.egress();
    const forge = await openForge(host.forge, { baseUrl: host.baseUrl, repo, credential, egress, signal });
    return { remote: { url, credential }, forge };
  }

  /** An upstream, which is read with no credential unless it is on one of the person's hosts. */
  async upstream(personId: string, url: string): Promise<Remote> {
    const host = hostOf(await this.hosts.of(personId), url);
    return { url, credential: host && (await this.credentialFor(host, pathOn(host, url), 'read')) };
  }

  /** The GitHub app's token where the app lets the person in, else the host's own. */
  private async credentialFor(host: GitHost, repo: string, access: 'read' | 'write'): Promise<Remote['credential']> {
    const { username, secret } = host;
    const minted = await this.appTokens.tokenFor(host, repo, access).catch((error: unknown) => {
      // An upstream may be public.
      if (!isRefusal(error, 'credential_missing') || (access === 'write' && !secret)) throw error;
    });
    if (minted) return { username: 'x-access-token', secret: minted };
    return secret ? { username: username ?? undefined, secret: this.vault.unseal(secret) } : undefined;
  }
}

/** `owner/name`, on a forge. */
const pathOn = ({ baseUrl }: GitHost, url: string) => url.slice(baseUrl.length + 1).replace(/\.git$/, '');
