import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Input } from '../../proto/capability.ts';
import { Refusal } from '../../proto/errors.ts';
import {
  createGitHost,
  type GitHostFields,
  type GitHostView,
  gitHostFields,
  listGitHosts,
  removeGitHost,
} from '../../proto/git-hosts.ts';
import { githubPaths } from '../../proto/github-app.ts';
import { limits } from '../../proto/limits.ts';
import { Actions } from '../actions/actions.ts';
import { Action } from '../actions/entities.ts';
import { type Ask, allowOrDeny } from '../actions/kind.ts';
import { awaiting, stillOpen } from '../actions/views.ts';
import { Database } from '../database/database.ts';
import { Settings } from '../persons/settings.ts';
import type { AgentActor, PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { environment } from '../platform/environment.ts';
import { notFound, parseInput } from '../platform/input.ts';
import { Vault } from '../vault/vault.ts';
import { GitHost } from './entities.ts';
import { GithubAppTokens } from './github-app/tokens.ts';

const view = ({ id, forge, baseUrl, username, secret, createdAt }: GitHost): GitHostView => ({
  id,
  forge,
  baseUrl,
  username: username ?? null,
  hasSecret: Boolean(secret),
  createdAt: createdAt.toISOString(),
});

/** People paste the API's address as often as the site's. */
export function siteOf(address: string): string {
  const { origin, pathname } = new URL(address);
  const site = origin.replace(/^https:\/\/(api|www)\.github\.com$/, 'https://github.com');
  return site + pathname.replace(/\/+$/, '').replace(/\/api\/v[13]$/, '');
}

export const allowHostField = (entry: string) =>
  ({ name: 'allowHost', label: `Allow the private address ${entry}`, type: 'checkbox', adminOnly: true }) as const;

const wanted = z.object({ baseUrl: z.string(), repo: z.string() });

/** A person's forges and their credentials. */
@Injectable()
export class GitHosts {
  private readonly askForHost: Ask<z.infer<typeof wanted>>;

  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly settings: Settings,
    private readonly actions: Actions,
    private readonly appTokens: GithubAppTokens,
  ) {
    this.askForHost = actions.define({
      name: 'git_host',
      data: wanted,
      apply: async ({ action, data, choice, fields, admin }) => {
        if (choice === 'deny' || fields.byApp) return;
        const typed = parseInput(gitHostFields, {
          ...fields,
          forge: fields.forge || likelyForge(data.baseUrl),
          ...data,
        });
        return { gitHostId: (await this.save(action.personId, admin, typed)).id };
      },
    });
  }

  @Serves(createGitHost)
  async create({ personId, admin }: PersonActor, fields: Input<typeof createGitHost>) {
    return view(await this.save(personId, admin, fields));
  }

  @Serves(listGitHosts)
  async list({ personId }: PersonActor) {
    return { items: (await this.of(personId)).map(view) };
  }

  @Serves(removeGitHost)
  async remove({ personId }: PersonActor, { id }: Input<typeof removeGitHost>) {
    if (!(await this.db.em.nativeDelete(GitHost, { id, personId }))) notFound('git host');
    return { ok: true } as const;
  }

  of(personId: string): Promise<GitHost[]> {
    return this.db.em.find(GitHost, { personId }, { orderBy: { baseUrl: 'asc' } });
  }

  /** Asks the person for a way into a repository: the GitHub app, or a token. */
  async request(actor: AgentActor | PersonActor, baseUrl: string, repo: string, why?: string) {
    const { host } = new URL(baseUrl);
    const toAllow = await this.settings.hostsToAllow([baseUrl]);
    const app = await this.appTokens.app();
    const installUrl = app?.baseUrl === baseUrl ? app.installUrl : undefined;
    const forge = installUrl ? 'github' : likelyForge(baseUrl);
    const page = installUrl ? githubPaths.connect : !app && forge === 'github' && githubPaths.settings;
    const action = await this.askForHost({
      personId: actor.personId,
      agent: actor.kind === 'agent' ? { id: actor.agentId, name: actor.name } : undefined,
      subject: installUrl ? `${baseUrl}/${repo}` : baseUrl,
      data: { baseUrl, repo },
      prompt: {
        title: installUrl ? `Let Graft push to ${repo}` : `Add the git host ${host}`,
        allows: `Graft uses the token to read your copies on ${host}, push branches and open pull requests. No agent sees it.`,
        facts: [
          { label: 'Repository', value: repo },
          { label: 'The token goes to', value: baseUrl },
        ],
        fields: [
          { name: 'forge', label: 'Kind', type: 'text', value: forge, hint: 'github, gitea or plain' },
          { name: 'username', label: 'User name', type: 'text', hint: 'Only if the host needs one beside the token' },
          { name: 'secret', label: 'Token', type: 'secret', hint: 'It writes contents, pull requests and workflows' },
          ...toAllow.map(allowHostField),
        ],
        choices: allowOrDeny('Add git host'),
        ...(page && { link: { label: 'Use the GitHub app', url: environment.GRAFT_URL + page } }),
      },
    });
    const answer = awaiting(action, 'call track_change again once they answer');
    if (!installUrl) return answer;
    const cause = why ?? `Graft's GitHub app has to be installed on ${repo}, at ${installUrl}.`;
    return { ...answer, installUrl, message: `${cause} ${answer.message}` };
  }

  /** Answers what was asked about repositories that the GitHub app now covers. Gives how many are left. */
  async answerCovered(person: PersonActor, host: GitHost, covers: (repo: string) => Promise<boolean>): Promise<number> {
    let left = 0;
    for (const action of await this.db.em.find(Action, {
      personId: person.personId,
      kind: 'git_host',
      ...stillOpen(),
    })) {
      const { baseUrl, repo } = wanted.parse(action.data);
      if (baseUrl !== host.baseUrl) continue;
      if (await covers(repo)) await this.actions.answer(person, action.id, 'allow', { byApp: true });
      else left++;
    }
    return left;
  }

  private async save(personId: string, admin: boolean, fields: GitHostFields): Promise<GitHost> {
    const baseUrl = siteOf(fields.baseUrl);
    await this.settings.admitAddresses([baseUrl], admin && fields.allowHost);
    const secret = fields.secret ? this.vault.seal(fields.secret) : null;
    const credential = { forge: fields.forge, username: fields.username || null, secret };
    return this.actions.oneAtATime(personId, async () => {
      if (await this.db.update(GitHost, { personId, baseUrl }, credential)) {
        return this.db.em.findOneOrFail(GitHost, { personId, baseUrl });
      }
      if ((await this.db.em.count(GitHost, { personId })) >= limits.copies.gitHosts) {
        throw new Refusal('limit_reached', `You have ${limits.copies.gitHosts} git hosts. Remove one first.`);
      }
      return this.db.create(GitHost, { personId, baseUrl, ...credential });
    });
  }
}

const likelyForge = (baseUrl: string) => (/github|\.ghe\.com/.test(new URL(baseUrl).hostname) ? 'github' : 'gitea');
