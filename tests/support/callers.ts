import { randomBytes } from 'node:crypto';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import type { Graft } from './graft.ts';

/** REST with these headers: `send('POST /agents', body)` gives the reply; `call` gives its body, or throws. */
export function rest({ url }: Pick<Graft, 'url'>, headers: Record<string, string> = {}) {
  async function send(route: string, body?: unknown) {
    const [method, path] = route.split(' ');
    const reply = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
    return { status: reply.status, headers: reply.headers, body: await reply.json() };
  }
  async function call(route: string, body?: unknown) {
    const reply = await send(route, body);
    if (reply.status !== 200) throw new Error(`${route} answered ${reply.status}: ${JSON.stringify(reply.body)}`);
    return reply.body;
  }
  return { send, call };
}

/** An agent as the official 1.x client. `tool` gives a result or a refusal; `call` throws on a refusal. */
export function agentWith(graft: Pick<Graft, 'url'>, token: string) {
  const headers = { authorization: `Bearer ${token}` };
  let connected: Promise<Client>;
  const streaming = Promise.withResolvers<void>();
  async function watched(url, options) {
    const reply = await fetch(url, options);
    if (options.method === 'GET') streaming.resolve();
    return reply;
  }
  const client = () => {
    const mcp = new Client({ name: 'tests', version: '1' });
    const transport = new StreamableHTTPClientTransport(new URL('/mcp', graft.url), {
      requestInit: { headers },
      fetch: watched,
    });
    connected ??= mcp.connect(transport).then(() => mcp);
    return connected;
  };
  const answer = async (name: string, input = {}) => (await client()).callTool({ name, arguments: input });
  return {
    token,
    client,
    rest: rest(graft, headers),
    tool: async (name: string, input = {}) => (await answer(name, input)).structuredContent,
    async call(name: string, input = {}) {
      const { isError, structuredContent } = await answer(name, input);
      if (isError) throw new Error(`${name} was refused: ${JSON.stringify(structuredContent)}`);
      return structuredContent;
    },
    /** Resolves once its stream is open, which the client itself does not wait for. */
    async onToolsChanged(heard: () => void) {
      (await client()).setNotificationHandler(ToolListChangedNotificationSchema, heard);
      await streaming.promise;
    },
    toolNames: async () => (await (await client()).listTools()).tools.map(({ name }) => name),
    close: async () => (await connected)?.close(),
  };
}

async function personAfter(graft: Pick<Graft, 'url'>, route: string, account) {
  const { status, headers, body } = await rest(graft).send(route, account);
  if (status !== 200) throw new Error(`${route} answered ${status}: ${JSON.stringify(body)}`);
  const [cookie] = headers.getSetCookie()[0].split(';');
  const { send, call } = rest(graft, { cookie });
  return {
    ...{ id: body.id, email: account.email, password: account.password, cookie, send, call },
    async newAgent(settings = {}) {
      const { id, token } = await call('POST /agents', { name: 'Test agent', ...settings });
      return { id, ...agentWith(graft, token) };
    },
    answer: (actionId: string, choice = 'allow', fields = {}) =>
      call(`POST /actions/${actionId}/answer`, { choice, ...fields }),
  };
}

export const signIn = (graft: Pick<Graft, 'url'>, account: { email: string; password: string }) =>
  personAfter(graft, 'POST /session', account);

/** A new account, signed in. */
export const newPerson = (graft: Pick<Graft, 'url'>) =>
  personAfter(graft, 'POST /persons', {
    name: 'Test person',
    email: `${randomBytes(6).toString('hex')}@example.com`,
    password: randomBytes(12).toString('hex'),
  });

const admins = new Map<string, ReturnType<typeof signIn>>();

export function adminOf(graft: Graft) {
  if (!admins.has(graft.url)) admins.set(graft.url, signIn(graft, graft.admin));
  return admins.get(graft.url);
}

/** Lets Graft reach a server that a test started. */
export async function allow(graft: Graft, serverUrl: string) {
  await (await adminOf(graft)).call('POST /allowed-hosts', { host: new URL(serverUrl).host });
}
