import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { allow, newPerson } from './callers.ts';
import { eventually } from './eventually.ts';
import { serveGit } from './git-server.ts';
import { type Gitea, giteaApi, giteaUser } from './gitea.ts';
import type { Graft } from './graft.ts';
import { Workshop } from './workshop.ts';

export const FORK_PERMISSIONS = ['read', 'sync', 'resolve'];

/** A package whose tests want `retry.js` to load and to cap its wait at 300 seconds or less. */
export const library = {
  'package.json': '{\n  "name": "retry",\n  "scripts": {\n    "test": "node test.js"\n  }\n}\n',
  'retry.js': 'exports.cap = 240;\n',
  'test.js': "require('node:assert').ok(require('./retry.js').cap <= 300, 'the cap is too high');\n",
  'README.md': 'Retries.\n',
};

export const CAP_REASON = 'Pin the cap to 30 seconds\n\nOur API bans a client that waits longer.\n\nForwarded: no\n';

/** A working repository whose `upstream` and `fork` branches are pushed to two remote ones, as `main`. */
export class RemoteFork extends Workshop {
  /** As a person would type them. */
  repo: string;
  upstream: string;
  pushTo: { repo: string; upstream: string };

  change(message, files) {
    return this.on('fork').commit(message, files);
  }

  push(...options) {
    this.git('push', '-q', ...options, this.pushTo.repo, 'fork:refs/heads/main');
  }

  /** Commits upstream, tags that and pushes it. */
  release(tag, files, message = `Prepare ${tag}`) {
    this.on('upstream').commit(message, files);
    this.git('tag', tag);
    this.git('push', '-q', this.pushTo.upstream, 'upstream:refs/heads/main', tag);
  }

  /** The copy's branches, by name, with their commits fetched. */
  branches() {
    this.git('fetch', '-q', '--prune', '--no-tags', this.pushTo.repo, '+refs/heads/*:refs/copy/*');
    const rows = this.git('for-each-ref', '--format=%(refname:strip=2) %(objectname)', 'refs/copy').split('\n');
    return Object.fromEntries(rows.map((row) => row.split(' ')));
  }

  /** Takes what was merged on the host. */
  pull() {
    this.on('fork', this.branches().main);
  }
}

const unique = () => `lib${randomBytes(4).toString('hex')}`;

/** A plain git host for the tests of one file, which Graft may reach. `before` is as `serveGit` takes it. */
export function usePlainHost(graft: Graft, before?) {
  const host = { url: '', root: mkdtempSync(join(tmpdir(), 'graft-git-host-')) };
  let server;
  beforeAll(async () => {
    server = await serveGit(host.root, { before });
    host.url = server.url;
    await allow(graft, host.url);
  });
  afterAll(() => {
    server.close();
    rmSync(host.root, { recursive: true, force: true, maxRetries: 5 });
  });
  return host;
}

/** A fork and its upstream at `v1.0.0` on a plain git server. Its manifest names the upstream unless `files` has its own. */
export function plainFork(server: { url: string; root: string }, files = {}, name = unique()) {
  const [repo, upstream] = ['ours', 'theirs'].map((owner) => `${server.url}/${owner}/${name}`);
  const manifest = library['package.json'].replace('{\n', `{\n  "repository": "${upstream}.git",\n`);
  const fork = Object.assign(new RemoteFork({ ...library, 'package.json': manifest, ...files }), { repo, upstream });
  fork.pushTo = { repo: join(server.root, `ours/${name}.git`), upstream: join(server.root, `theirs/${name}.git`) };
  for (const folder of Object.values(fork.pushTo))
    fork.git('init', '-q', '--bare', '--template=', '-b', 'main', folder);
  fork.git('tag', 'v1.0.0');
  fork.git('push', '-q', fork.pushTo.upstream, 'upstream:refs/heads/main', 'v1.0.0');
  fork.push();
  return fork;
}

/** A person with an agent that holds the three fork permissions, and this git host. */
export async function forkOwner(graft: Graft, gitHost?: object) {
  const person = await newPerson(graft);
  if (gitHost) await person.call('POST /git-hosts', gitHost);
  const agent = await person.newAgent({ permissions: FORK_PERMISSIONS });

  /** The newest sync, once it no longer runs. */
  async function settled(copyId: string) {
    for (;;) {
      const { syncs } = await agent.call('status', { copyId, waitSeconds: 20 });
      if (syncs[0].state !== 'running') return syncs[0];
    }
  }
  const conflicts = async (copyId: string) => (await agent.call('list_pending_conflicts', { copyId })).conflicts;
  return {
    ...{ person, agent, settled, conflicts },
    async sync(copyId: string) {
      await agent.call('sync_now', { copyId });
      return settled(copyId);
    },
    /** Hands in the first conflicting file. */
    async resolve(copyId: string, content: string) {
      const [{ id }] = await conflicts(copyId);
      await agent.call('submit_resolution', { id, content });
      return settled(copyId);
    },
  };
}

/** A fork that Gitea itself made of another user's repository at `v1.0.0`, and its owner in Graft. */
export async function giteaFork(graft: Graft, gitea: Gitea, files = {}) {
  const [maintainer, user] = await Promise.all([giteaUser(gitea), giteaUser(gitea)]);
  const name = unique();
  const [repo, upstream] = [user, maintainer].map(({ username }) => `${username}/${name}`);
  const address = ({ username, token }) => `http://${username}:${token}@${gitea.host}/${username}/${name}.git`;
  const fork = Object.assign(new RemoteFork({ ...library, ...files }), { repo, upstream });
  fork.pushTo = { repo: address(user), upstream: address(maintainer) };
  await giteaApi(maintainer, 'POST /user/repos', { name, default_branch: 'main' });
  fork.git('tag', 'v1.0.0');
  fork.git('push', '-q', fork.pushTo.upstream, 'upstream:refs/heads/main', 'v1.0.0');
  // Gitea notes a first push a moment after it. A fork made sooner is marked empty, and takes no pull request.
  await eventually(async () => !(await giteaApi(maintainer, `GET /repos/${upstream}`)).empty, { interval: 50 });
  await giteaApi(user, `POST /repos/${upstream}/forks`, {});
  const api = (route: string, body?) => giteaApi(user, route.replace(' ', ` /repos/${repo}`), body);
  return {
    ...(await forkOwner(graft, { forge: 'gitea', baseUrl: gitea.url, secret: user.token })),
    ...{ fork, api },
    upstreamApi: (route: string, body?) => giteaApi(maintainer, route.replace(' ', ` /repos/${upstream}`), body),
    pullRequests: () => api('GET /pulls?state=all'),
    /** Gitea refuses until it has checked that the pull request can be merged. */
    merge: (number: number, style: string) =>
      eventually(() => api(`POST /pulls/${number}/merge`, { Do: style }).then(() => true)),
  };
}

export const outcomesOf = ({ changes }) => changes.map(({ subject, outcome }) => `${subject}: ${outcome}`);

/** Three changes, and a `v2.0.0` that leaves one clean, has one already and conflicts with one. */
export function divergeFrom(fork: RemoteFork) {
  fork.change('Add a note of ours\n\nOur operators read it.\n', { 'NOTE.md': 'Ours.\n' });
  fork.change('Say what it retries', { 'README.md': 'Retries requests.\n' });
  fork.change(CAP_REASON, { 'retry.js': 'exports.cap = 30;\n' });
  fork.push();
  fork.on('upstream').commit('Say what it retries', { 'README.md': 'Retries requests.\n' });
  fork.release('v2.0.0', { 'retry.js': 'exports.cap = 120;\nexports.jitter = true;\n' });
}

export const RESOLVED = 'exports.cap = 30;\nexports.jitter = true;\n';
