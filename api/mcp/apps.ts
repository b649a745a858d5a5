// The MCP Apps extension as Graft uses it: one page, the card, which a host draws beside the tools that name it.
import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { ClientCapabilities, ReadResourceResult } from '@modelcontextprotocol/server';

export const APPS = 'io.modelcontextprotocol/ui';

export const cardResource = {
  uri: 'ui://graft/card.html',
  name: 'card',
  description: 'Shows the person what waits for their answer.',
  mimeType: 'text/html;profile=mcp-app',
  // The card has its own border, so that nothing is left of it beside a result that asks nothing.
  _meta: { ui: { prefersBorder: false } },
};

export const drawsCard = { ui: { resourceUri: cardResource.uri } };
export const hiddenFromModel = { ui: { visibility: ['app'] } };

export async function readCard(): Promise<ReadResourceResult> {
  const { uri, mimeType, _meta } = cardResource;
  const text = await readFile(new URL('../../card.html', import.meta.url), 'utf8');
  return { contents: [{ uri, mimeType, _meta, text }] };
}

export const declaresApps = (capabilities?: ClientCapabilities): boolean => !!capabilities?.extensions?.[APPS];

// Before 2026-07-28 a client declares its capabilities once, at `initialize`. Graft keeps no session, so the id that
// the client sends back with every request is all that remembers them.
export const newAppsSession = (): string => `apps-${randomUUID()}`;
export const isAppsSession = (id?: string | null): boolean => !!id?.startsWith('apps-');
