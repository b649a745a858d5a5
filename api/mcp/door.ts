import type { IncomingMessage, ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  INVALID_REQUEST,
  isInitializeRequest,
  isJSONRPCRequest,
  isLegacyRequest,
  PARSE_ERROR,
} from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import { isLocalhost } from '../../proto/environment.ts';
import { errorStatus, Refusal } from '../../proto/errors.ts';
import { Authority } from '../agents/authority.ts';
import { bearerToken } from '../agents/tokens.ts';
import type { AgentActor } from '../platform/actor.ts';
import { environment, isLocalInstall } from '../platform/environment.ts';
import { asRefusal } from '../platform/faults.ts';
import { calledOrigin } from '../platform/host.ts';
import { readJson, sendJson, sendRefusal } from '../platform/json.ts';
import { declaresApps, newAppsSession } from './apps.ts';
import { hasCards } from './cards.ts';
import { answerEarlier, earlier, protocolError } from './earlier.ts';
import { type PlainCall, plainCall, plainReply } from './plain-call.ts';
import { McpServers } from './server.ts';
import { McpStreams } from './streams.ts';
import { McpTools } from './tools.ts';

function challenge({ headers }: IncomingMessage): string {
  const metadata = `resource_metadata="${calledOrigin(headers)}/.well-known/oauth-protected-resource/mcp"`;
  return `Bearer ${metadata}${headers.authorization ? ', error="invalid_token"' : ''}`;
}

function refuseOtherOrigins(origin: string | undefined): void {
  if (origin === undefined || origin === environment.GRAFT_URL) return;
  if (isLocalInstall && isLocalhost(URL.parse(origin)?.hostname ?? '')) return;
  throw new Refusal(
    'cross_site',
    `A page on another site cannot call ${environment.GRAFT_URL}/mcp. Use an MCP client.`,
  );
}

/** The MCP door: stateless Streamable HTTP, in protocol 2026-07-28 and in those that start with `initialize`. */
@Injectable()
export class McpDoor {
  constructor(
    private readonly authority: Authority,
    private readonly tools: McpTools,
    private readonly servers: McpServers,
    private readonly streams: McpStreams,
  ) {}

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      refuseOtherOrigins(request.headers.origin);
      const token = bearerToken(request.headers.authorization);
      const actor = await this.authority.of(token, 'mcp');
      if (request.method === 'GET') return await this.listen(actor, token, request, response);
      if (request.method !== 'POST') return void response.writeHead(405, { allow: 'GET, POST' }).end();
      const body = await readJson(request);
      const call = plainCall(request.headers, body);
      await (call ? this.answer(actor, call, response) : this.handOver(actor, token, body, request, response));
    } catch (error) {
      const refusal = asRefusal(error);
      if (errorStatus[refusal.code] === 401) response.setHeader('www-authenticate', challenge(request));
      if (refusal.code !== 'invalid_input') return sendRefusal(response, refusal);
      sendJson(response, 400, protocolError(PARSE_ERROR, refusal.message));
    }
  }

  private async listen(actor: AgentActor, token: string, { headers }: IncomingMessage, response: ServerResponse) {
    if (earlier.has(headers['mcp-protocol-version'])) return this.streams.serveEarlier(actor, token, response);
    const message = 'Graft has no GET stream in this protocol version. From 2026-07-28 on, POST subscriptions/listen.';
    sendJson(response, 400, protocolError(INVALID_REQUEST, message));
  }

  private async answer(actor: AgentActor, call: PlainCall, response: ServerResponse): Promise<void> {
    try {
      sendJson(response, 200, plainReply(call, await this.tools.call(actor, call.name, call.input), false));
    } catch (error) {
      const refusal = asRefusal(error);
      if (refusal.code === 'rate_limited' && refusal.details.own) throw refusal;
      sendJson(response, 200, plainReply(call, refusal, true));
    }
  }

  private async handOver(
    actor: AgentActor,
    token: string,
    body: unknown,
    request: IncomingMessage,
    response: ServerResponse,
  ) {
    // Each further message of a batch is authorised and counted as a request of its own.
    let messages = 0;
    const server = () => this.servers.create(async () => (messages++ === 0 ? actor : this.authority.of(token, 'mcp')));
    // A handler tells all of its subscribers of each change, so every request has its own.
    const current = createMcpHandler(server, { legacy: 'reject' });
    if (isJSONRPCRequest(body) && body.method === 'subscriptions/listen') {
      const stream = { toolsChanged: () => current.notify.toolsChanged(), end: () => void current.close() };
      await this.streams.follow(actor, token, response, stream);
    }
    if (hasCards(actor) && isInitializeRequest(body) && declaresApps(body.params.capabilities)) {
      response.setHeader('mcp-session-id', newAppsSession());
    }
    const parsedBody = body ?? null;
    const fetch = async (web: Request) =>
      (await isLegacyRequest(web, parsedBody))
        ? answerEarlier(server(), web, parsedBody)
        : current.fetch(web, { parsedBody });
    await toNodeHandler({ fetch })(request, response, parsedBody);
  }
}
