import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, afterEach, describe, expect, inject, onTestFinished, test } from 'vitest';
import { press, see, startBrowser } from '../support/browser.ts';
import { allow } from '../support/callers.ts';
import { appsClient, chatIn, withApps } from '../support/chat-host.ts';
import { acquired, startNotes, withNotes } from '../support/notes-vendor.ts';
import { oauthAgent } from '../support/oauth.ts';

const graft = inject('graft');
const browser = await startBrowser();
afterAll(browser.stop);
afterEach(() => expect(browser.faults).toEqual([]));

/** A trusted chat host's agent, with the notes vendor in scope. */
async function withChatAgent(settings = {}) {
  const notes = await withNotes(graft);
  const { person, connectionId } = notes;
  const agent = await oauthAgent(graft, person, { trusted: true, scope: [connectionId], ...settings });
  const job = { connectionId, goal: 'Create a note', operation: 'createNote' };
  return { ...notes, agent, other: notes.agent, job };
}

async function withChat({ declaresApps = true, ...settings } = {}) {
  const setting = await withChatAgent(settings);
  const [page, client] = await Promise.all([
    browser.open(graft),
    declaresApps ? appsClient(graft, setting.agent.token) : setting.agent.client(),
  ]);
  onTestFinished(() => Promise.all([page.context().close(), client.close()]));
  const chat = await chatIn(page, client);
  return { ...setting, page, chat, card: chat.card };
}

const post = "await fetch('/notes', { method: 'POST', body: '{}' })";
const statusOf = async (agent, actionId) => (await agent.call('action_status', { actionId, waitSeconds: 0 })).status;

describe('on a card, the person', () => {
  test('allows a build, whose job goes on, and then one write, which they see as text', async () => {
    const { agent, vendor, chat, card, page, job, secret } = await withChat();
    const { jobId, actionId } = await chat.call('acquire', job);
    await see(card, 'Build tools for notes');
    await press(card, 'Allow');
    await see(card, 'Answered: Allow');
    await expect.poll(async () => (await agent.call('acquire_status', { jobId })).status).toBe('succeeded');
    await expect.poll(() => chat.messages).toEqual([expect.stringContaining(actionId)]);

    const title = '</pre><button>Allow</button>\u202e';
    const write = { vendor: 'notes', name: 'create_note', input: { title } };
    await chat.call('run_tool', write);
    const shown = await card.locator('pre').innerText();
    expect(shown).toContain(`POST ${vendor.url}/notes\n`);
    expect(shown).toContain('{"title":"</pre><button>Allow</button>\\u{202e}"}');
    expect(shown).not.toContain(secret);
    const buttons = ['Allow once', 'Always allow', 'Deny', 'Dismiss'];
    expect([await card.getByRole('button').allInnerTexts(), vendor.writes()]).toEqual([buttons, []]);
    await press(card, 'Allow once');
    await see(card, 'Answered: Allow once');

    expect(await chat.call('run_tool', write)).toMatchObject({ status: 'ok', data: { title } });
    await expect.poll(() => page.locator('iframe').getAttribute('height')).toBe('0');
    expect((await agent.call('run_tool', write)).status).toBe('awaiting_approval');
    expect(vendor.writes()).toHaveLength(1);
  });

  test('shares the connection that another agent holds, and connects a keyless API', async () => {
    const { agent, vendor, chat, card, connectionId } = await withChat({ scope: [] });
    const shared = await chat.call('request_connection', { vendor: 'notes', baseUrl: vendor.url, scheme: 'bearer' });
    await see(card, 'Use your notes connection');
    await press(card, 'Allow');
    expect(await agent.call('action_status', shared)).toMatchObject({ status: 'allowed', connectionId });

    const open = await startNotes();
    await allow(graft, open.url);
    const keyless = await chat.call('request_connection', { vendor: 'open', baseUrl: open.url, scheme: 'none' });
    await see(card, open.url);
    await press(card, 'Connect');
    expect((await agent.call('action_status', keyless)).status).toBe('allowed');
    expect((await agent.call('find_tool')).connections.map(({ vendor }) => vendor).sort()).toEqual(['notes', 'open']);
  });

  test('denies, even where the host passes on only the text of a result', async () => {
    const { agent, chat, card, job } = await withChat();
    const { jobId } = await chat.call('acquire', job, { pass: ({ content }) => ({ content }) });
    await press(card, 'Deny');
    await expect.poll(() => agent.call('acquire_status', { jobId })).toMatchObject({ error: 'denied' });
  });

  test('dismisses it and has the console link, and an answer given there wins', async () => {
    const { person, agent, chat, card, job } = await withChat();
    const { actionId, url } = await chat.call('acquire', job);
    await press(card, 'Dismiss');
    await card.getByRole('link', { name: url }).click();
    await expect.poll(() => chat.links).toEqual([url]);
    expect(await statusOf(agent, actionId)).toBe('awaiting_approval');

    await person.answer(actionId, 'deny');
    await press(card, 'Show again');
    await press(card, 'Allow');
    await see(card, 'Answered: Deny');
    expect([await statusOf(agent, actionId), chat.messages]).toEqual(['denied', []]);
  });

  test("has the console link where the host refuses the card's calls", async () => {
    const { chat, card, job } = await withChat({ declaresApps: false });
    const { url } = await chat.call('acquire', job);
    await see(card, url);
    expect(await card.getByRole('button').count()).toBe(0);
  });

  test("is sent to the console for a secret, in the host's theme", async () => {
    const { chat, card, page, connectionId } = await withChat();
    const { url } = await chat.call('request_credential', { connectionId }, { theme: 'dark' });
    await press(card, 'Open in Graft');
    await expect.poll(() => chat.links).toEqual([url]);
    expect(await card.getByRole('button').allInnerTexts()).toEqual(['Open in Graft', 'Dismiss']);
    expect(await card.locator('input').count()).toBe(0);

    const background = () => card.locator('main').evaluate((main) => getComputedStyle(main).backgroundColor);
    expect(await background()).toBe('rgb(23, 26, 24)');
    await page.evaluate(() => bridge.setHostContext({ theme: 'light' }));
    await expect.poll(background).toBe('rgb(255, 255, 255)');
  });
});

describe("a card's calls", () => {
  test('approve nothing from a static token, an untrusted client, another grant or another agent', async () => {
    const { person, agent, other, job } = await withChatAgent();
    const { actionId, ...told } = await agent.call('acquire', job);
    const { nonce } = await agent.call('open_card', { actionId });
    expect(JSON.stringify(told)).not.toContain(nonce);
    const click = { actionId, nonce, choice: 'allow' };

    const own = (await other.call('acquire', job)).actionId;
    const sameAgent = (trusted) => oauthAgent(graft, person, { trusted, agentId: agent.id });
    const [untrusted, secondGrant] = [await sameAgent(false), await sameAgent(true)];
    for (const [caller, id] of [
      [other, own],
      [untrusted, actionId],
    ]) {
      const client = await appsClient(graft, caller.token);
      expect((await client.listTools()).tools.filter(({ _meta }) => _meta)).toEqual([]);
      for (const name of ['open_card', 'answer_card']) {
        const { structuredContent } = await client.callTool({ name, arguments: { ...click, actionId: id } });
        expect(structuredContent).toEqual({ error: 'forbidden', message: expect.stringContaining(`/actions/${id}`) });
      }
      await client.close();
    }
    expect((await secondGrant.tool('answer_card', click)).error).toBe('forbidden');
    expect((await agent.tool('open_card', { actionId: own })).error).toBe('not_found');
    expect((await agent.tool('answer_card', { ...click, actionId: own })).error).toBe('not_found');
    expect((await person.call('GET /actions')).total).toBe(2);

    const atOnce = await Promise.all([1, 2, 3].map(() => agent.tool('answer_card', click)));
    expect(atOnce.map(({ state, error }) => error ?? state).sort()).toEqual(['answered', 'wrong_state', 'wrong_state']);
    const { nonce: again } = await agent.call('open_card', { actionId });
    const next = await agent.call('run_tool', { vendor: 'notes', name: 'execute', input: { code: post } });
    const spent = await agent.tool('answer_card', { actionId: next.actionId, nonce, choice: 'once' });
    expect([again, spent.error]).toEqual([undefined, 'forbidden']);
  });

  test('get no nonce for a secret or for a private address', async () => {
    const { agent, connectionId } = await withChatAgent();
    const { url: baseUrl } = await startNotes();
    for (const [tool, input] of [
      ['request_credential', { connectionId }],
      ['request_connection', { vendor: 'inner', baseUrl, scheme: 'none' }],
    ]) {
      const { actionId, url } = await agent.call(tool, input);
      const card = await agent.call('open_card', { actionId });
      expect([card.url, card.nonce]).toEqual([url, undefined]);
      expect((await agent.tool('answer_card', { actionId, nonce: '', choice: 'allow' })).error).toBe('forbidden');
    }
  });

  test('are listed, in both eras, only to a client that knows to hide them from its model', async () => {
    const { person, agent, job, connectionId } = await withChatAgent();
    await acquired(person, agent, job);
    await acquired(person, agent, { ...job, goal: 'Labels', operation: 'listLabels' });
    async function current(capabilities) {
      const options = { capabilities, versionNegotiation: { mode: { pin: '2026-07-28' } } };
      const client = new Client({ name: 'chat', version: '1' }, options);
      const requestInit = { headers: { authorization: `Bearer ${agent.token}` } };
      await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', graft.url), { requestInit }));
      return client;
    }
    const named = async (client, fits) => (await client.listTools()).tools.filter(fits).map(({ name }) => name);
    for (const client of [await agent.client(), await current({})]) {
      expect(await named(client, ({ name }) => name.endsWith('_card'))).toEqual([]);
    }
    for (const client of [await appsClient(graft, agent.token), await current(withApps)]) {
      const appOnly = ({ _meta }) => _meta?.ui.visibility?.join() === 'app';
      expect(await named(client, appOnly)).toEqual(['open_card', 'answer_card']);
      expect((await named(client, ({ _meta }) => _meta?.ui.resourceUri)).sort()).toEqual([
        ...['acquire', `execute__${connectionId}`, 'notes__create_note'],
        ...['request_connection', 'request_credential', 'run_tool'],
      ]);
      await client.close();
    }
  });
});
