import { createHmac } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Egress } from '../../../core/egress/egress.ts';
import { githubApiUrl } from '../../../core/forges/github.ts';
import { openForge } from '../../../core/forges/open-forge.ts';
import { isSigned } from '../../../core/forges/signature.ts';
import { serve } from '../../support/servers.ts';

const secret = 'the-token-of-the-host';
const proposal = { branch: 'graft/v2.0.0', into: 'main', title: 'Move to v2.0.0', body: 'One change.' };
const pull = {
  number: 7,
  html_url: 'https://forge.example/ada/lib/pull/7',
  state: 'open',
  merged_at: null,
  merge_commit_sha: 'a-trial-merge',
  head: { ref: proposal.branch },
  base: { ref: 'main' },
};

/** A forge that gives these replies, in order. */
async function scripted(kind, replies, { allowed = true } = {}) {
  const requests = [];
  const { host } = await serve(async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, authorization: headers.authorization, body: await text(request) });
    const [status, body, more] = replies.shift();
    response.writeHead(status, { 'content-type': 'application/json', ...more });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  const egress = new Egress({ allowedHosts: allowed ? [host] : [], ownPorts: [] });
  onTestFinished(() => egress.close());
  const baseUrl = `http://${host}`;
  const forge = await openForge(kind, { baseUrl, repo: 'ada/lib', credential: { secret }, egress });
  return { forge, requests, baseUrl };
}

describe.each([
  { kind: 'gitea', api: '/api/v1', exists: 409 },
  { kind: 'github', api: '/api/v3', exists: 422 },
])('$kind', ({ kind, api, exists }) => {
  test('names the parent on its own host, and sends the token', async () => {
    const { forge, requests, baseUrl } = await scripted(kind, [[200, { parent: { full_name: 'up/lib' } }]]);
    expect(await forge.parent()).toBe(`${baseUrl}/up/lib`);
    expect(requests).toMatchObject([{ url: `${api}/repos/ada/lib`, authorization: `token ${secret}` }]);
  });

  test('opens a pull request, and takes no trial merge for a merge', async () => {
    const { forge, requests } = await scripted(kind, [[201, pull]]);
    expect(await forge.pullRequests.open(proposal)).toEqual({ number: 7, url: pull.html_url, state: 'open' });
    expect(JSON.parse(requests[0].body)).toMatchObject({ head: proposal.branch, base: 'main', body: proposal.body });
  });

  test('adopts the pull request that is already open for the branch', async () => {
    const other = { ...pull, number: 8, head: { ref: 'feature' } };
    const { forge } = await scripted(kind, [
      [exists, { message: 'exists' }],
      [200, [other, pull]],
    ]);
    expect(await forge.pullRequests.open(proposal)).toMatchObject({ number: 7 });
  });

  test('tells a merged pull request from a closed one', async () => {
    const { forge } = await scripted(kind, [
      [200, { ...pull, state: 'closed', merged_at: '2027-01-01T00:00:00Z', merge_commit_sha: 'abc' }],
      [200, { ...pull, state: 'closed' }],
    ]);
    expect(await forge.pullRequests.read(7)).toMatchObject({ state: 'merged', mergeCommit: 'abc' });
    expect(await forge.pullRequests.read(7)).toEqual({ number: 7, url: pull.html_url, state: 'closed' });
  });

  test.each([
    [401, {}, { code: 'unauthenticated' }],
    [403, {}, { code: 'forbidden' }],
    [404, {}, { code: 'not_found' }],
    [429, { 'retry-after': '17' }, { code: 'rate_limited', details: { retryAfter: 17 } }],
    [429, {}, { code: 'rate_limited', details: { retryAfter: 60 } }],
    [403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1' }, { code: 'rate_limited' }],
    [500, {}, { code: 'unavailable' }],
    [503, {}, { code: 'unavailable' }],
  ])('turns %i %o into a refusal that hides the token', async (status, headers, refusal) => {
    const { forge } = await scripted(kind, [[status, { message: `no, ${secret}` }, headers]]);
    const error = await forge.parent().catch((thrown) => thrown);
    expect(error).toMatchObject(refusal);
    expect(error.message).not.toContain(secret);
  });

  test('says so when the host is another kind of server', async () => {
    const { forge } = await scripted(kind, [[200, '<html>', { 'content-type': 'text/html' }]]);
    await expect(forge.parent()).rejects.toMatchObject({ code: 'forge_error' });
  });

  test('sends nothing to a private host that is not allowed', async () => {
    const { forge, requests } = await scripted(kind, [], { allowed: false });
    await expect(forge.parent()).rejects.toMatchObject({ code: 'address_refused' });
    expect(requests).toEqual([]);
  });
});

test('waits for Gitea to learn of a branch that was just pushed', async () => {
  const { forge } = await scripted('gitea', [
    [404, { message: 'not found' }],
    [201, pull],
  ]);
  expect(await forge.pullRequests.open(proposal)).toMatchObject({ number: 7 });
});

test('a plain host has no parent and no pull requests', async () => {
  const { forge } = await scripted('plain', []);
  expect(await forge.parent()).toBeUndefined();
  expect(forge.pullRequests).toBeUndefined();
});

test("finds GitHub's API by its web address", () => {
  expect(['https://github.com', 'https://acme.ghe.com', 'https://git.acme.example'].map(githubApiUrl)).toEqual([
    'https://api.github.com',
    'https://api.acme.ghe.com',
    'https://git.acme.example/api/v3',
  ]);
});

test('takes a webhook only with the signature of its very body', () => {
  const body = Buffer.from('{"ref":"refs/tags/v2"}');
  const signature = createHmac('sha256', secret).update(body).digest('hex');
  expect(isSigned(body, { 'x-hub-signature-256': `sha256=${signature}` }, secret)).toBe(true);
  expect(isSigned(body, { 'x-gitea-signature': signature }, secret)).toBe(true);
  expect(isSigned(Buffer.from('{}'), { 'x-gitea-signature': signature }, secret)).toBe(false);
  expect(isSigned(body, {}, secret)).toBe(false);
});
