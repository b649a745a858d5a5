import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { z } from 'zod';
import type { Capability, Output } from '../../proto/capability.ts';
import { Refusal, type RefusalBody } from '../../proto/errors.ts';
import { type CallResult, callResult } from '../../proto/toolbox.ts';

/** An agent as a harness would run it: the official MCP client, and a token. */
export class Agent {
  private readonly client = new Client({ name: 'graft-demo', version: '1' });

  async connect(url: string, token: string): Promise<this> {
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await this.client.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }));
    return this;
  }

  /** Calls one of Graft's own tools. */
  async call<C extends Capability>({ name, output }: C, input: z.input<C['input']>): Promise<Output<C>> {
    return output.parse(await this.send(name, input)) as Output<C>;
  }

  /** Calls a tool that it acquired. */
  async use(tool: string, input: Record<string, unknown>): Promise<CallResult> {
    return callResult.parse(await this.send(tool, input));
  }

  private async send(name: string, input: Record<string, unknown>): Promise<unknown> {
    const { isError, structuredContent } = await this.client.callTool({ name, arguments: input });
    if (!isError) return structuredContent;
    const { error, message } = structuredContent as RefusalBody;
    throw new Refusal(error, message);
  }
}
