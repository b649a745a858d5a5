// The card's side of the MCP Apps protocol. The library's own client weighs over 250 kB, and a host loads the card
// beside every call that might ask, so only its types are used.
import type { McpUiHostContext, McpUiInitializeResult } from '@modelcontextprotocol/ext-apps';

export interface ToolResult {
  content?: { text?: string }[];
  structuredContent?: unknown;
  isError?: boolean;
}

const waiting = new Map<number, { resolve(result: never): void; reject(error: Error): void }>();
let lastId = 0;

const send = (message: object) => parent.postMessage({ jsonrpc: '2.0', ...message }, '*');

export function request<Result>(method: string, params: object): Promise<Result> {
  return new Promise((resolve, reject) => {
    waiting.set(++lastId, { resolve, reject });
    send({ id: lastId, method, params });
  });
}

function takeLook({ theme, styles }: McpUiHostContext): void {
  const { style, dataset } = document.documentElement;
  if (theme) dataset.theme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) if (value) style.setProperty(name, value);
}

function reportHeight(): void {
  const height = Math.ceil(document.body.getBoundingClientRect().height);
  send({ method: 'ui/notifications/size-changed', params: { height } });
}

/** Greets the host, and from then on follows its theme and tells it the card's height. */
export async function connect(onToolResult: (result: ToolResult) => void): Promise<void> {
  addEventListener('message', ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== '2.0') return;
    const { id, method, params, result, error } = data;
    if (!method) {
      if (error) waiting.get(id)?.reject(new Error(error.message));
      else waiting.get(id)?.resolve(result as never);
      waiting.delete(id);
    } else if (method === 'ui/notifications/tool-result') onToolResult(params);
    else if (method === 'ui/notifications/host-context-changed') takeLook(params);
    else if (method === 'ping' || method === 'ui/resource-teardown') send({ id, result: {} });
    else if (id !== undefined) send({ id, error: { code: -32601, message: 'Method not found' } });
  });
  const { hostContext } = await request<Partial<McpUiInitializeResult>>('ui/initialize', {
    protocolVersion: '2026-01-26',
    appInfo: { name: 'graft-card', version: '1' },
    appCapabilities: { availableDisplayModes: ['inline'] },
  });
  takeLook(hostContext ?? {});
  send({ method: 'ui/notifications/initialized' });
  // A frame that is out of sight or has no height may not be observed, so each drawing reports too.
  new MutationObserver(reportHeight).observe(document.body, { childList: true });
  new ResizeObserver(reportHeight).observe(document.body);
  reportHeight();
}
