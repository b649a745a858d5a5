// Nearly every request is one well-formed tools/call. The SDK spends more on building a server, a Request and a
// Response for it than the whole call costs, so those are read and answered here. Anything else is the SDK's to judge.
import type { IncomingHttpHeaders } from 'node:http';
import {
  CLIENT_CAPABILITIES_META_KEY,
  isJsonContentType,
  PROTOCOL_VERSION_META_KEY,
  SERVER_INFO_META_KEY,
} from '@modelcontextprotocol/server';
import { z } from 'zod';
import { jsonObject } from '../../proto/capability.ts';
import { CURRENT, earlier } from './earlier.ts';
import { serverInfo } from './server.ts';

const toolCall = z.object({
  jsonrpc: z.literal('2.0'),
  id: z.union([z.int(), z.string()]),
  method: z.literal('tools/call'),
  params: z.object({ name: z.string(), arguments: jsonObject.optional(), _meta: jsonObject.optional() }),
});

export interface PlainCall {
  id: string | number;
  name: string;
  input: Record<string, unknown> | undefined;
  current: boolean;
}

export function plainCall(headers: IncomingHttpHeaders, body: unknown): PlainCall | undefined {
  const { data } = toolCall.safeParse(body);
  if (!data || !isJsonContentType(headers['content-type'])) return;
  const { name, arguments: input, _meta: meta } = data.params;
  const version = headers['mcp-protocol-version'];
  const claimed = meta?.[PROTOCOL_VERSION_META_KEY];
  const current =
    version === CURRENT &&
    claimed === CURRENT &&
    headers['mcp-method'] === data.method &&
    headers['mcp-name'] === name &&
    jsonObject.safeParse(meta?.[CLIENT_CAPABILITIES_META_KEY]).success;
  if (current || (claimed === undefined && earlier.has(version))) return { id: data.id, name, input, current };
}

const currentFields = `,"resultType":"complete","_meta":${JSON.stringify({ [SERVER_INFO_META_KEY]: serverInfo })}`;

export function plainReply({ id, current }: PlainCall, result: unknown, isError: boolean): string {
  const json = JSON.stringify(result);
  const content = `"content":[{"type":"text","text":${JSON.stringify(json)}}],"structuredContent":${json}`;
  const more = (isError ? ',"isError":true' : '') + (current ? currentFields : '');
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":{${content}${more}}}`;
}
