import { createHash, createPrivateKey } from 'node:crypto';
import { SignJWT } from 'jose';
import { z } from 'zod';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import type { ForgeAccess } from './forge.ts';
import { githubSender } from './github.ts';
import { type ForgeReply, readReply } from './replies.ts';

export type Site = Pick<ForgeAccess, 'baseUrl' | 'egress' | 'signal'>;

const webUrl = z.url({ protocol: /^https?$/ });
const appReply = z.object({
  id: z.number(),
  name: z.string(),
  html_url: webUrl,
  client_id: z.string(),
  client_secret: z.string(),
  webhook_secret: z.string().nullish(),
  pem: z.string(),
});
/** An app as GitHub hands it over, once, with its keys. */
export type AppKeys = z.infer<typeof appReply>;

const userReply = z.object({ id: z.number(), login: z.string() });
export type GithubUser = z.infer<typeof userReply>;

const installationReply = z.object({
  id: z.number(),
  permissions: z.record(z.string(), z.string()),
  suspended_at: z.string().nullish(),
});
const installationsReply = z.object({
  installations: z.array(z.object({ account: z.object({ login: z.string().optional() }).nullable() })),
});
const rightsReply = z.object({ permission: z.string(), user: userReply.nullable() });

/** GitHub refuses a push that touches a workflow file without `workflows`, and most releases touch one. */
const WRITING = { contents: 'write', pull_requests: 'write', workflows: 'write' } as const;

/** GitHub refuses a webhook address that it cannot reach, so an app on localhost has none. */
export function manifestFor(
  urls: Record<'home' | 'created' | 'installed' | 'authorized', string> & { webhook?: string },
) {
  return {
    name: `Graft ${crypto.randomUUID().slice(0, 8)}`,
    description: "Carries a fork's changes onto upstream's releases, and opens a pull request for each.",
    url: urls.home,
    redirect_url: urls.created,
    setup_url: urls.installed,
    setup_on_update: true,
    callback_urls: [urls.authorized],
    // A private app can be installed on its owner's account alone.
    public: true,
    default_permissions: { ...WRITING, metadata: 'read' },
    ...(urls.webhook && {
      hook_attributes: { url: urls.webhook },
      default_events: ['create', 'pull_request', 'push', 'release'],
    }),
  };
}

export const installUrlOf = (appUrl: string): string => `${appUrl}/installations/new`;

const read = <T>(site: Site, about: string, reply: ForgeReply, schema: z.ZodType<T>) =>
  readReply({ ...site, repo: about }, reply, schema);

export async function convertManifest(site: Site, code: string): Promise<AppKeys> {
  const reply = await githubSender(site)('POST /app-manifests/{code}/conversions', { code });
  if (reply.status === 404) {
    throw new Refusal('wrong_state', "GitHub's code for the new app was used or is over an hour old. Create it again.");
  }
  return read(site, 'the new app', reply, appReply);
}

/** One sign-in at GitHub. The verifier binds its code to the browser that began it. */
export interface SignIn {
  redirectUri: string;
  verifier: string;
}

export function signInUrl(baseUrl: string, app: AppKeys, { redirectUri, verifier }: SignIn, state: string): string {
  const query = new URLSearchParams({
    client_id: app.client_id,
    redirect_uri: redirectUri,
    state,
    code_challenge: createHash('sha256').update(verifier).digest('base64url'),
    code_challenge_method: 'S256',
  });
  return `${baseUrl}/login/oauth/authorize?${query}`;
}

/** Who signed in, and the accounts on which they can see the app. Their token is used for this alone. */
export async function identify(site: Site, app: AppKeys, signIn: SignIn, code: string) {
  const client = { client_id: app.client_id, client_secret: app.client_secret };
  const exchanged = await site.egress.send({
    method: 'POST',
    url: new URL(`${site.baseUrl}/login/oauth/access_token`),
    headers: { accept: 'application/json', 'content-type': 'application/json', 'user-agent': 'graft' },
    body: JSON.stringify({ ...client, code, redirect_uri: signIn.redirectUri, code_verifier: signIn.verifier }),
  });
  // A refused code comes as a 200 too.
  const body: unknown = await new Response(String(exchanged.body)).json().catch(() => undefined);
  const answer = z.object({ access_token: z.string(), error: z.string() }).partial().safeParse(body).data;
  if (!answer?.access_token) {
    const cause = answer?.error?.slice(0, 100) ?? `status ${exchanged.status}`;
    throw new Refusal('forge_error', `GitHub did not accept the sign-in (${cause}). Connect again.`);
  }
  const send = githubSender(site, answer.access_token);
  const user = read(site, 'your account', await send('GET /user'), userReply);
  const accounts: string[] = [];
  for (let page = 1, more = true; more && page <= limits.githubApp.installationPages; page++) {
    const reply = await send('GET /user/installations', { per_page: 100, page });
    const { installations } = read(site, 'your installations', reply, installationsReply);
    accounts.push(...installations.flatMap(({ account }) => account?.login ?? []));
    more = String(reply.headers.link).includes('rel="next"');
  }
  return { user, accounts };
}

/** Dated a minute back against clock drift, and good for under GitHub's ten minutes. */
const signedBy = (app: AppKeys) =>
  new SignJWT()
    .setProtectedHeader({ alg: 'RS256' })
    .setIssuer(String(app.id))
    .setIssuedAt('1 minute ago')
    .setExpirationTime('8 minutes')
    .sign(createPrivateKey(app.pem));

/**
 * An hour's token for one repository, if the app is installed on it and GitHub says that this user has that access.
 * Seeing an installation proves little: so does an organization's member who can read one of its repositories.
 * Refuses with `credential_missing` whenever the app is not the way in.
 */
export async function repositoryToken(
  site: Site,
  app: AppKeys,
  { user, path, access }: { user: GithubUser; path: string; access: 'read' | 'write' },
): Promise<string> {
  const [owner = '', repo = ''] = path.split('/');
  const lacking = (message: string) =>
    new Refusal('credential_missing', message, { baseUrl: site.baseUrl, repo: path });
  const installUrl = installUrlOf(app.html_url);
  const asApp = githubSender(site, await signedBy(app));

  const found = await asApp('GET /repos/{owner}/{repo}/installation', { owner, repo });
  if (found.status === 404)
    throw lacking(`Graft's GitHub app is not installed on ${path}. Install it at ${installUrl}.`);
  if (found.status === 401) {
    throw lacking("GitHub refused the app's key. Check this machine's clock, or have an admin create the app again.");
  }
  const installation = read(site, path, found, installationReply);
  if (installation.suspended_at)
    throw lacking(`Graft's GitHub app is suspended on ${owner}. Resume it at ${installUrl}.`);

  const granted = Object.entries(WRITING).filter(([name]) => installation.permissions[name] === 'write');
  const writing: Record<string, string> = Object.fromEntries(granted);
  if (access === 'write' && !(writing.contents && writing.pull_requests)) {
    throw lacking(
      `Graft's GitHub app may not write contents and pull requests on ${owner}. Grant that at ${installUrl}.`,
    );
  }
  const minted = await asApp('POST /app/installations/{installation_id}/access_tokens', {
    installation_id: installation.id,
    repositories: [repo],
    permissions: { metadata: 'read', ...(access === 'write' ? writing : { contents: 'read' }) },
  });
  const { token } = read(site, path, minted, z.object({ token: z.string() }));

  const route = 'GET /repos/{owner}/{repo}/collaborators/{username}/permission';
  const asked = await githubSender(site, token)(route, { owner, repo, username: user.login });
  const rights = asked.status === 404 ? undefined : read(site, path, asked, rightsReply);
  // A login can pass to someone else; an id cannot.
  if (rights?.user?.id !== user.id || !['admin', 'write', access].includes(rights.permission)) {
    const next = 'Get that access or, if the account was renamed, connect it again under Settings → GitHub.';
    throw lacking(`GitHub does not let ${user.login} ${access === 'write' ? 'push to' : 'read'} ${path}. ${next}`);
  }
  return token;
}
