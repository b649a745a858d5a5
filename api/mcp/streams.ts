import type { ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import { isRefusal, Refusal } from '../../proto/errors.ts';
import { limits, second } from '../../proto/limits.ts';
import { Authority } from '../agents/authority.ts';
import { batched } from '../database/batched.ts';
import { Notices } from '../database/notices.ts';
import type { AgentActor } from '../platform/actor.ts';
import { inBackground } from '../platform/log.ts';
import { sha256 } from '../vault/cipher.ts';
import { McpTools } from './tools.ts';

export interface Stream {
  toolsChanged(): void;
  end(): void;
}

const KEEP_ALIVE_MS = 25 * second;

/** Open streams, in either protocol era. Each hears of its own agent's tool list alone, and ends with its token. */
@Injectable()
export class McpStreams {
  private readonly open = new Map<Stream, string>();
  private lastListing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly notices: Notices,
    private readonly authority: Authority,
    private readonly tools: McpTools,
  ) {}

  /** The GET stream on which clients before 2026-07-28 listen. */
  async serveEarlier(actor: AgentActor, token: string, response: ServerResponse): Promise<void> {
    const changed = JSON.stringify({ jsonrpc: '2.0', method: 'notifications/tools/list_changed' });
    const send = (frame: string) => response.headersSent && !response.writableEnded && response.write(`${frame}\n\n`);
    await this.follow(actor, token, response, {
      toolsChanged: () => send(`event: message\ndata: ${changed}`),
      end: () => response.end(),
    });
    if (response.closed || response.writableEnded) return;
    response.writeHead(200, {
      'content-type': 'text/event-stream',
      'cache-control': 'no-store',
      'x-accel-buffering': 'no',
    });
    send(': open');
    const keepAlive = setTimeout(() => send(': alive') && keepAlive.refresh(), KEEP_ALIVE_MS);
    response.once('close', () => clearTimeout(keepAlive));
  }

  async follow(
    { agentId, personId }: AgentActor,
    token: string,
    response: ServerResponse,
    stream: Stream,
  ): Promise<void> {
    if (response.closed) return;
    const { streams } = limits.agents;
    if ([...this.open.values()].filter((id) => id === agentId).length >= streams) {
      throw new Refusal('limit_reached', `This agent has ${streams} streams open. Close one first.`);
    }
    let known: string | undefined;
    const check = batched<void, void>(async () => {
      const actor = await this.authority.of(token, 'mcp', 0).catch((error: unknown) => {
        if (!isRefusal(error)) throw error;
      });
      if (!actor) return stream.end();
      const list = sha256(JSON.stringify(await this.listInTurn(actor)));
      if (known && list !== known) stream.toolsChanged();
      known = list;
    });
    const wake = () => inBackground('check a stream', check());
    const stops = [this.notices.on(`agent:${agentId}`, wake), this.notices.on(`person:${personId}`, wake)];
    this.open.set(stream, agentId);
    response.once('close', () => {
      this.open.delete(stream);
      for (const stop of stops) stop();
    });
    await check();
  }

  endAll(): void {
    for (const stream of this.open.keys()) stream.end();
  }

  /** One change wakes all of a person's streams, which together would take the database's connections from calls. */
  private listInTurn(actor: AgentActor) {
    const list = this.lastListing.then(() => this.tools.list(actor));
    this.lastListing = Promise.allSettled([list]);
    return list;
  }
}
