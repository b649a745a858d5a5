import { beforeAll, describe, expect, inject, test } from 'vitest';
import { limits } from '../../proto/limits.ts';
import { agentWith, newPerson } from '../support/callers.ts';
import { sql, triggerSchedule } from '../support/graft.ts';
import {
  browserOf,
  CHAT_REDIRECT,
  consentTo,
  LOOPBACK_REDIRECT,
  newClient,
  oauthAgent,
  register,
} from '../support/oauth.ts';
import { officialClient } from '../support/oauth-clients.ts';

const graft = inject('graft');
const refused = { status: 400, body: { error: 'invalid_grant' } };

let person;
beforeAll(async () => {
  person = await newPerson(graft);
});

/** How the MCP door answers this token. */
async function statusOf(token) {
  const reply = await fetch(`${graft.url}/mcp`, { method: 'DELETE', headers: { authorization: `Bearer ${token}` } });
  return { 405: 'accepted', 401: 'refused' }[reply.status];
}

async function asked(client, more = {}) {
  const visit = browserOf(graft, person);
  const id = (await visit(client.authorizationUrl(more))).url.pathname.split('/').pop();
  return { id, visit, ...(await person.call(`GET /authorizations/${id}`)) };
}

const codeFor = async (client, more = {}) =>
  (await consentTo(graft, person, client.authorizationUrl(more))).searchParams.get('code');

describe('what real clients do', () => {
  test.each(['', '/mcp'])('discovery works from the well-known paths that end in "%s"', async (suffix) => {
    const read = async (name) => (await fetch(`${graft.url}/.well-known/${name}${suffix}`)).json();
    expect(await read('oauth-protected-resource')).toMatchObject({
      resource: `${graft.url}/mcp`,
      authorization_servers: [graft.url],
    });
    const server = await read('oauth-authorization-server');
    expect(server).toMatchObject({
      issuer: graft.url,
      token_endpoint: `${graft.url}/oauth/token`,
      code_challenge_methods_supported: ['S256'],
      scopes_supported: ['tools', 'read', 'sync', 'resolve'],
      client_id_metadata_document_supported: true,
    });
    expect(Object.keys(server).join()).not.toContain('dpop');
    expect(await read('openid-configuration')).toEqual(server);
  });

  test.each([
    {},
    { scope: '' },
    { scope: 'tools' },
    { scope: 'openid offline_access claudeai', prompt: 'consent', nonce: 'n' },
  ])('a request with %j gets an hour and a refresh token', async (asking) => {
    const client = await newClient(graft, { grant_types: ['authorization_code'] });
    const tokens = await client.connect(person, { asking });
    expect(tokens).toMatchObject({ token_type: 'Bearer', expires_in: 3600, scope: 'tools' });
    expect(await statusOf(tokens.access_token)).toBe('accepted');
    expect(await client.renew(tokens.refresh_token, { scope: asking.scope })).toMatchObject({ status: 200 });
  });

  test.each([
    { token_endpoint_auth_method: 'client_secret_post' },
    { token_endpoint_auth_method: undefined },
    { application_type: 'web', redirect_uris: ['cursor://anysphere.cursor-mcp/oauth/callback'] },
    { grant_types: ['authorization_code', 'urn:ietf:params:oauth:grant-type:device_code'], scope: 'claudeai mcp:all' },
    { client_name: '', logo_uri: '', contacts: ['nobody'], id_token_signed_response_alg: 'RS256' },
  ])('a client that registers with %j connects', async (metadata) => {
    const { access_token } = await (await newClient(graft, metadata)).connect(person);
    expect(await statusOf(access_token)).toBe('accepted');
  });

  test('a loopback redirect may come back on another port, but not on another path', async () => {
    const client = await newClient(graft);
    const moved = { redirect_uri: 'http://127.0.0.1:50123/callback' };
    expect(await client.connect(person, { asking: moved, trading: moved })).toHaveProperty('access_token');
    const elsewhere = client.authorizationUrl({ redirect_uri: 'http://127.0.0.1:4567/other' });
    expect((await browserOf(graft, person)(elsewhere)).text).toContain('did not register');
  });

  test.each(['/mcp/', '/mcp?from=chat', '', '/'])('the resource may be the origin and "%s"', async (ending) => {
    const client = await newClient(graft);
    const named = { resource: graft.url + ending };
    const tokens = await client.connect(person, { asking: named, trading: named });
    expect(await statusOf((await client.renew(tokens.refresh_token, named)).body.access_token)).toBe('accepted');
  });

  test.each(['1.x', '2.x'])('SDK %s connects when it was given 127.0.0.1 in place of localhost', async (version) => {
    const { held, connected } = await officialClient(
      version,
      `http://127.0.0.1:${new URL(graft.url).port}/mcp`,
      'By number',
    );
    await fetch(await consentTo(graft, person, held.signInAt));
    expect((await (await connected()).listTools()).tools.map(({ name }) => name)).toContain('find_tool');
  });

  const age = (agent, seconds) =>
    sql(graft, "update oauth_grant set rotated_at = rotated_at - $2 * interval '1 s' where agent_id = $1", [
      agent.id,
      seconds,
    ]);

  test('two windows renew one refresh token, together or 76 s apart, and both go on', async () => {
    const agent = await oauthAgent(graft, person);
    const renew = () => agent.oauth.renew(agent.refreshToken);
    const together = await Promise.all([renew(), renew()]);
    await age(agent, 76);
    const windows = [...together, await renew()];
    for (const { body } of windows) {
      expect(body.refresh_token).not.toBe(agent.refreshToken);
      expect(await statusOf(body.access_token)).toBe('accepted');
      expect(await agent.oauth.renew(body.refresh_token)).toMatchObject({ status: 200 });
    }
  });

  test.each([
    ['after two minutes', async (agent, next) => (await age(agent, 121)) && next],
    ['once the new one was used', async (agent, next) => (await agent.oauth.renew(next.refresh_token)).body],
  ])('a refresh token that is used again %s ends the grant', async (_when, goOn) => {
    const agent = await oauthAgent(graft, person);
    const latest = await goOn(agent, (await agent.oauth.renew(agent.refreshToken)).body);
    expect(await agent.oauth.renew(agent.refreshToken)).toMatchObject(refused);
    expect(await agent.oauth.renew(latest.refresh_token)).toMatchObject(refused);
    expect(await statusOf(latest.access_token)).toBe('refused');
  });
});

describe('what is refused', () => {
  test.each(['http://example.com/back', 'javascript:alert(1)', 'https://example.com/#x', 'back'])(
    'the redirect address %s',
    async (address) => {
      const { status, body } = await register(graft, { redirect_uris: [address] });
      expect({ status, error: body.error }).toEqual({ status: 400, error: 'invalid_redirect_uri' });
    },
  );

  test.each([
    [{ code_challenge: undefined, code_challenge_method: undefined }, 'invalid_request'],
    [{ code_challenge_method: 'plain' }, 'invalid_request'],
    [{ resource: 'https://example.com/mcp' }, 'invalid_target'],
    [{ response_type: 'token' }, 'unsupported_response_type'],
    [{ prompt: 'none' }, 'consent_required'],
  ])('a request with %j, even from a client that has a secret', async (asking, error) => {
    const client = await newClient(graft, { token_endpoint_auth_method: 'client_secret_post' });
    const { url } = await browserOf(graft, person)(client.authorizationUrl(asking));
    expect(url.href).toContain(LOOPBACK_REDIRECT);
    expect(url.href).toContain(`error=${error}`);
  });

  test.each([{ response_type: 'token' }, { prompt: 'none' }])(
    '%j, without sending the browser to a site that anyone could register',
    async (asking) => {
      const client = await newClient(graft, { redirect_uris: ['https://site.example/back'] });
      const visit = browserOf(graft);
      expect(await visit(client.authorizationUrl(asking))).toMatchObject({
        status: 400,
        text: expect.stringContaining('cannot connect'),
      });
      expect((await visit(client.authorizationUrl())).url.pathname).toBe('/sign-in');
    },
  );

  test("a code with another verifier or from another client; and a code's second use, which ends the grant", async () => {
    const [client, other] = await Promise.all([newClient(graft), newClient(graft)]);
    const code = await codeFor(client);
    expect(await client.trade(code, { code_verifier: 'x'.repeat(43) })).toMatchObject(refused);
    expect(await client.trade(code, { client_id: other.id })).toMatchObject(refused);
    const { body } = await client.trade(code);
    expect(await client.renew(body.refresh_token, { resource: 'https://example.com/mcp' })).toMatchObject({
      body: { error: 'invalid_target' },
    });
    expect(await statusOf(body.refresh_token)).toBe('refused');
    expect(await statusOf(body.access_token)).toBe('accepted');
    expect(await client.trade(code)).toMatchObject(refused);
    expect(await statusOf(body.access_token)).toBe('refused');
  });

  test('a key set on plain http', async () => {
    const metadata = {
      redirect_uris: [LOOPBACK_REDIRECT],
      token_endpoint_auth_method: 'private_key_jwt',
      jwks_uri: `${graft.url}/keys`,
    };
    expect(await register(graft, metadata)).toMatchObject({
      status: 400,
      body: { error_description: 'jwks_uri must be https' },
    });
  });

  test('a link to a request that began in another browser', async () => {
    const { url } = await browserOf(graft)((await newClient(graft)).authorizationUrl());
    expect(url.pathname).toBe('/sign-in');
    const followed = await browserOf(graft, person)(url.searchParams.get('next'));
    expect(followed.status).toBe(400);
    expect(followed.text).toContain('began in another browser');
  });

  test('an access token after its hour, and a token that its client revoked', async () => {
    const { id, token, refreshToken, oauth } = await oauthAgent(graft, person);
    await sql(graft, "update token set expires_at = expires_at - interval '1 hour' where agent_id = $1", [id]);
    expect(await statusOf(token)).toBe('refused');
    const { body: second } = await oauth.renew(refreshToken);
    await oauth.revoke(second.access_token);
    expect(await statusOf(second.access_token)).toBe('refused');
    const { body: third } = await oauth.renew(second.refresh_token);
    expect(await statusOf(third.access_token)).toBe('accepted');
    await oauth.revoke(third.refresh_token);
    expect(await statusOf(third.access_token)).toBe('refused');
    expect(await oauth.renew(third.refresh_token)).toMatchObject(refused);
  });
});

describe('consent', () => {
  test.each([
    ['Claude', [CHAT_REDIRECT, 'https://claude.com/api/mcp/auth_callback'], 'chat', undefined],
    ['ChatGPT', ['https://chatgpt.com/connector_platform_oauth_redirect'], 'chat', undefined],
    ['Claude', [CHAT_REDIRECT, LOOPBACK_REDIRECT], 'site', undefined],
    ['C l\u200baude', ['https://claude.ai.example.com/back'], 'site', 'Claude'],
    ['Claude', ['https://claude.ai@example.com/back'], 'site', 'Claude'],
    ['Claude', ['app://claude.ai/back'], 'computer', 'Claude'],
    ['Claude Code (graft)', [LOOPBACK_REDIRECT], 'computer', undefined],
  ])('%s at %j is trusted only on a chat host', async (client_name, redirect_uris, place, poses) => {
    const client = await newClient(graft, { client_name, redirect_uris });
    const shown = (await asked(client)).client;
    expect([shown.place, shown.posesAs?.product]).toEqual([place, poses]);
    const { access_token } = await client.connect(person);
    const rows = await sql(graft, "select trusted from token where hash = encode(sha256($1), 'hex')", [access_token]);
    expect(rows).toEqual([{ trusted: place === 'chat' }]);
  });

  test("a grant has those of an existing agent's permissions that it asked for, as they stand at each call", async () => {
    const own = await person.newAgent({ permissions: ['tools', 'read'] });
    const client = await newClient(graft);
    const tokens = await client.connect(person, { asking: { scope: 'read sync' }, settings: { agentId: own.id } });
    expect(tokens.scope).toBe('read');
    const agent = agentWith(graft, tokens.access_token);
    expect(await agent.tool('find_tool')).toMatchObject({ error: 'missing_permission' });
    expect(await agent.toolNames()).not.toContain('sync_now');
    const changed = await person.call(`PATCH /agents/${own.id}`, { permissions: ['tools', 'read', 'sync'] });
    expect(changed).toMatchObject({ harnesses: ['Test client'], token: { prefix: own.token.slice(0, 10) } });
    expect(await agent.toolNames()).toContain('sync_now');
    await agent.close();
  });

  test('a refused answer makes no agent, a second click makes no second one, and no goes back as no', async () => {
    const client = await newClient(graft, { client_name: 'Clicked twice' });
    const { id } = await asked(client, { scope: 'read' });
    const allow = (settings) => person.send(`POST /authorizations/${id}/allow`, settings);
    expect(await allow({ permissions: ['tools'] })).toMatchObject({ status: 400 });
    const strangers = await (await newPerson(graft)).newAgent({ permissions: ['read'] });
    expect(await allow({ agentId: strangers.id })).toMatchObject({ status: 404 });
    await Promise.all([allow({}), allow({})]);
    expect((await person.call('GET /agents?query=Clicked')).items).toMatchObject([{ permissions: ['read'] }]);

    const again = await asked(client);
    const { url } = await again.visit((await person.call(`POST /authorizations/${again.id}/deny`)).url);
    expect(Object.fromEntries(url.searchParams)).toMatchObject({ error: 'access_denied', state: 'the state' });
  });
});

test('the database holds no token, and the sweep takes only registrations that nobody consented to, old or too many', async () => {
  const [agent, unused] = await Promise.all([oauthAgent(graft, person), newClient(graft)]);
  const [{ dump }] = await sql(
    graft,
    'select (select json_agg(r) from oauth_record r)::text || (select json_agg(t) from token t)::text as dump',
  );
  for (const secret of [agent.token, agent.refreshToken]) expect(dump).not.toContain(secret);

  await person.call(`DELETE /agents/${agent.id}`);
  await sql(
    graft,
    `update oauth_record set expires_at = expires_at - interval '8 days'
      where hash in (select encode(sha256(('Client:' || id)::bytea), 'hex') from unnest($1::text[]) as id)`,
    [[agent.oauth.id, unused.id]],
  );
  await sql(
    graft,
    `insert into oauth_record (hash, kind, payload, expires_at)
      select 'crowd ' || n, 'Client', payload, now() + interval '1 day'
      from generate_series(1, $1) as n, (select payload from oauth_record where kind = 'Client' limit 1) as one`,
    [limits.oauth.unusedClients + 1],
  );
  const newest = await newClient(graft);
  await triggerSchedule(graft, 'sweep');
  const crowd = async () => (await sql(graft, "select from oauth_record where hash like 'crowd %'")).length;
  await expect.poll(crowd).toBeLessThan(limits.oauth.unusedClients);
  await sql(graft, "delete from oauth_record where hash like 'crowd %'");
  expect(await newest.renew('any')).toMatchObject(refused);
  await expect.poll(async () => (await unused.renew('any')).body.error).toBe('invalid_client');
  await expect.poll(() => sql(graft, 'select from oauth_grant where agent_id = $1', [agent.id])).toEqual([]);
  expect(await statusOf((await agent.oauth.connect(person)).access_token)).toBe('accepted');
});
