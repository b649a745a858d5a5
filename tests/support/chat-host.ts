import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Page } from 'playwright-core';
import { build } from 'vite';

export const withApps = { extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } } };

/** The official 1.x client, as a host that draws MCP Apps connects it. */
export async function appsClient(graft, token: string) {
  const client = new Client({ name: 'chat', version: '1' }, { capabilities: withApps });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', graft.url), { requestInit }));
  return client;
}

async function bundleBridge() {
  const entry = fileURLToPath(import.meta.resolve('@modelcontextprotocol/ext-apps/app-bridge'));
  const lib = { entry, formats: ['iife'], name: 'apps' };
  const [{ output }] = await build({
    configFile: false,
    logLevel: 'error',
    build: { lib, write: false, minify: false },
  });
  return output[0].code;
}
let bridgeScript: Promise<string>;

/** What MCP Apps allows a page that declares no domains. */
const policy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";

/** Runs in the browser: a sandboxed frame behind the official AppBridge. */
async function mount({ html, input, result, hostContext }) {
  const frame = Object.assign(document.createElement('iframe'), { sandbox: 'allow-scripts', title: 'Card' });
  // The height that a card asks for is only noted: a click in a frame that has just grown can go to the page behind it.
  frame.style = 'width: 100%; height: 680px; border: 0';
  document.documentElement.style.colorScheme = hostContext.theme;
  document.body.replaceChildren(frame);
  const capabilities = { serverTools: {}, openLinks: {}, message: { text: {} } };
  window.bridge = new apps.AppBridge(null, { name: 'chat', version: '1' }, capabilities, { hostContext });
  bridge.oncalltool = (params) => callForCard(params);
  bridge.onopenlink = ({ url }) => record('links', url);
  bridge.onmessage = ({ content }) => record('messages', content[0].text);
  bridge.onsizechange = ({ height }) => frame.setAttribute('height', height);
  bridge.oninitialized = () => bridge.sendToolInput({ arguments: input }).then(() => bridge.sendToolResult(result));
  await bridge.connect(new apps.PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
}

/** A chat product in this tab. Like some real ones it passes no `_meta` to a card, and draws none for an error. */
export async function chatIn(page: Page, client: Client) {
  const { tools } = await client.listTools();
  const uiOf = (name) => tools.find((tool) => tool.name === name)?._meta?.ui;
  const seen = { links: [], messages: [] };
  const withoutMeta = ({ _meta, ...result }) => result;
  bridgeScript ??= bundleBridge();
  await page.addScriptTag({ content: await bridgeScript });
  await page.exposeFunction('record', (kind, value) => seen[kind].push(value) && {});
  await page.exposeFunction('callForCard', async (call) => {
    if (!uiOf(call.name)?.visibility?.includes('app')) throw new Error(`${call.name} is not listed for apps.`);
    return withoutMeta(await client.callTool(call));
  });
  return {
    ...seen,
    card: page.frameLocator('iframe'),
    /** The model calls a tool. Gives the result, with the tool's card on the page. */
    async call(name: string, input: object, { theme = 'light', pass = withoutMeta } = {}) {
      const result = await client.callTool({ name, arguments: input });
      if (result.isError) throw new Error(`${name} was refused: ${result.content[0].text}`);
      const { contents } = await client.readResource({ uri: uiOf(name).resourceUri });
      const html = contents[0].text.replace(
        '<head>',
        `<head><meta http-equiv="Content-Security-Policy" content="${policy}">`,
      );
      await page.evaluate(mount, { html, input, result: pass(result), hostContext: { theme } });
      return result.structuredContent;
    },
  };
}
