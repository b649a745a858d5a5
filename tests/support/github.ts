import { createHash, createHmac, generateKeyPairSync } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { createEmulator } from 'emulate';
import { serveGit } from './git-server.ts';
import { onLoopback } from './loopback.ts';

const app = { id: 7, slug: 'graft', name: 'Graft for tests', client_id: 'Iv1.tests', client_secret: 'client-secret' };
const webhookSecret = 'webhook-secret';

const page = (action: string, button: string) =>
  new Response(`<form action="${action}" method="post"><button>${button}</button></form>`, {
    headers: { 'content-type': 'text/html' },
  });

/**
 * A GitHub Enterprise Server on loopback. The emulator answers its API and its sign-in; this adds what that lacks:
 * the manifest flow, installing, PKCE, a user's installations, and git. The user `ours` owns `repos`, and an
 * installation covers the first. `guest` has no rights. Repositories of `theirs` are public.
 */
export async function startGithub(repos: string[]) {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const pem = privateKey.export({ type: 'pkcs1', format: 'pem' });
  const installation = {
    installation_id: 70,
    account: 'ours',
    repository_selection: 'selected',
    repositories: [repos[0]],
  };
  const permissions = { contents: 'write', pull_requests: 'write', workflows: 'write', metadata: 'read' };
  const emulator = await createEmulator({
    service: 'github',
    port: 0,
    seed: {
      github: {
        users: [{ login: 'ours' }, { login: 'guest' }],
        repos: repos.map((name) => ({ owner: 'ours', name, private: true })),
        apps: [{ ...app, app_id: app.id, private_key: pem, permissions, installations: [installation] }],
      },
    },
  });
  const root = await mkdtemp(join(tmpdir(), 'graft-github-'));
  const git = await serveGit(root);
  const github = {
    url: '',
    root,
    manifest: undefined,
    installed: false,
    /** Every call of the API, in order. */
    calls: [],
    /** What each installation token was asked to cover. */
    tokens: new Map(),
    /** Replies that stand in for the next call of `METHOD /path`. */
    once: new Map<string, Response>(),
    user: async (login: string) => (await fetch(`${emulator.url}/users/${login}`)).json(),
    /** Signs in at GitHub without a browser, and gives what GitHub sends back. */
    async signInAs(login: string, person) {
      const { url } = await person.call('POST /github-app/sign-in');
      await fetch(url);
      const body = new URLSearchParams({ ...Object.fromEntries(new URL(url).searchParams), login });
      const reply = await fetch(`${github.url}/login/oauth/callback`, { method: 'POST', body, redirect: 'manual' });
      return Object.fromEntries(new URL(reply.headers.get('location')).searchParams);
    },
    /** Sends a webhook as GitHub would. */
    deliver(url: string, event: string, payload: object, secret = webhookSecret) {
      const body = JSON.stringify(payload);
      const signature = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
      return fetch(url, {
        method: 'POST',
        body,
        headers: { 'x-github-event': event, 'x-hub-signature-256': signature },
      });
    },
    async stop() {
      server.close().closeAllConnections();
      git.close();
      await Promise.all([emulator.close(), rm(root, { recursive: true, force: true })]);
    },
  };
  let challenge: string;

  async function api(method: string, url: URL, body: string, pass: (to: string) => Promise<Response>) {
    const path = url.pathname.replace('/api/v3', '');
    const route = `${method} ${path}`;
    const sent = body ? JSON.parse(body) : undefined;
    github.calls.push({ method, path, query: Object.fromEntries(url.searchParams), body: sent });
    const planned = github.once.get(route);
    if (github.once.delete(route)) return planned;
    if (route === 'POST /app-manifests/new-app/conversions') {
      const created = { ...app, pem, webhook_secret: webhookSecret, html_url: `${github.url}/github-apps/graft` };
      return Response.json(created, { status: 201 });
    }
    if (route === 'GET /user/installations') {
      if (!github.installed) return Response.json({ installations: [] });
      const first = url.searchParams.get('page') === '1';
      const headers = first ? { link: `<${url.origin}${url.pathname}?page=2>; rel="next"` } : {};
      return Response.json({ installations: [{ account: { login: first ? 'ours' : 'our-team' } }] }, { headers });
    }
    if (path.endsWith('/installation') && !github.installed) return Response.json({}, { status: 404 });
    const reply = await pass(emulator.url + path + url.search);
    if (path.endsWith('/access_tokens')) github.tokens.set((await reply.clone().json()).token, sent);
    return reply;
  }

  function admitsGit(url: URL, authorization = '') {
    const [, owner, repo] = url.pathname.replace('.git', '').split('/');
    const granted = github.tokens.get(atob(authorization.slice('Basic '.length)).replace('x-access-token:', ''));
    const needed = url.href.includes('receive-pack') ? ['write'] : ['read', 'write'];
    if (owner === 'theirs') return !authorization;
    return granted?.repositories.includes(repo) && needed.includes(granted.permissions.contents);
  }

  async function answer({ method, url: path, headers }, body: Buffer) {
    const url = new URL(path, github.url);
    const { connection, 'transfer-encoding': _, 'content-length': __, ...passed } = headers;
    const pass = (to: string) =>
      fetch(to, { method, headers: passed, body: body.length ? body : undefined, redirect: 'manual' });
    if (url.pathname.startsWith('/api/v3/')) return api(method, url, String(body), pass);
    if (/^\/(ours|theirs)\//.test(url.pathname)) {
      if (admitsGit(url, headers.authorization)) return pass(git.url + path);
      return new Response(null, { status: 401, headers: { 'www-authenticate': 'Basic realm="GitHub"' } });
    }
    switch (`${method} ${url.pathname}`) {
      case 'POST /settings/apps/new':
        github.manifest = JSON.parse(new URLSearchParams(String(body)).get('manifest'));
        return page(`/settings/apps${url.search}`, 'Create GitHub App');
      case 'POST /settings/apps':
        return Response.redirect(`${github.manifest.redirect_url}${url.search}&code=new-app`, 303);
      case 'GET /github-apps/graft/installations/new':
        return page('/github-apps/graft/installations', 'Install');
      case 'POST /github-apps/graft/installations':
        github.installed = true;
        return Response.redirect(`${github.manifest.setup_url}?installation_id=70&setup_action=install`, 303);
      case 'GET /login/oauth/authorize':
        challenge = url.searchParams.get('code_challenge');
        if (!github.manifest.callback_urls.includes(url.searchParams.get('redirect_uri'))) return Response.error();
        break;
      case 'POST /login/oauth/access_token': {
        const { code_verifier, client_secret } = JSON.parse(String(body));
        const verified = createHash('sha256').update(code_verifier).digest('base64url') === challenge;
        if (!verified || client_secret !== app.client_secret) return Response.json({ error: 'bad_verification_code' });
      }
    }
    return pass(emulator.url + path);
  }

  async function respond(request, response) {
    const reply = await answer(request, await buffer(request));
    const headers = [...reply.headers].filter(
      ([name]) => !/^(content-(length|encoding)|transfer-encoding)$/.test(name),
    );
    response.writeHead(reply.status || 400, headers.flat()).end(await reply.bytes());
  }
  // The shared Graft's watch may still be asking when this stops.
  const server = createServer((request, response) => respond(request, response).catch(() => response.destroy()));
  github.url = `http://${(await onLoopback(server)).host}`;
  return github;
}
