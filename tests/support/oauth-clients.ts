import * as current from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { serve } from './servers.ts';

const sdks = {
  '1.x': { Client, StreamableHTTPClientTransport, options: {} },
  '2.x': { ...current, options: { versionNegotiation: { mode: 'auto' } } },
};

/** An official client that knows only the MCP URL, and the loopback page that its browser comes back to. */
export async function officialClient(version: keyof typeof sdks, mcpUrl: string, name: string) {
  const sdk = sdks[version];
  const returned = Promise.withResolvers<URLSearchParams>();
  const { url } = await serve((request, reply) => {
    returned.resolve(new URL(request.url, 'http://client').searchParams);
    reply.end('Connected');
  });
  const held = {};
  const keep = (what) => (value) => {
    held[what] = value;
  };
  const redirectUrl = `${url}/callback`;
  const authProvider = {
    redirectUrl,
    clientMetadata: { client_name: name, redirect_uris: [redirectUrl], token_endpoint_auth_method: 'none' },
    ...{ clientInformation: () => held.client, saveClientInformation: keep('client') },
    ...{ tokens: () => held.tokens, saveTokens: keep('tokens') },
    ...{ codeVerifier: () => held.verifier, saveCodeVerifier: keep('verifier') },
    ...{ discoveryState: () => held.discovery, saveDiscoveryState: keep('discovery') },
    redirectToAuthorization: keep('signInAt'),
    invalidateCredentials: (what) => Object.assign(held, { invalidated: what, tokens: undefined }),
  };
  const transport = () => new sdk.StreamableHTTPClientTransport(new URL(mcpUrl), { authProvider });
  const mcp = () => new sdk.Client({ name, version: '1' }, sdk.options);

  const first = transport();
  const turnedAway = await mcp()
    .connect(first)
    .catch((error) => error);
  if (!held.signInAt) throw turnedAway;
  return {
    /** What it has stored: `tokens`, and `signInAt`, the address that it wants a browser to open. */
    held,
    /** Waits for the browser, trades its code and connects. */
    async connected() {
      const query = await returned.promise;
      await first.finishAuth(version === '1.x' ? query.get('code') : query);
      const client = mcp();
      await client.connect(transport());
      onTestFinished(() => client.close());
      return client;
    },
  };
}
