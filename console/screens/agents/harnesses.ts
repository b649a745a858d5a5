export interface Harness {
  label: string;
  /** What to paste, each under the place it goes. Only the first holds the token. */
  blocks(url: string, token: string): { label: string; text: string }[];
  next: string;
}

// biome-ignore lint/suspicious/noTemplateCurlyInString: the harness fills this in
const bearer = 'Bearer ${GRAFT_TOKEN}';
const json = (value: object) => JSON.stringify(value, null, 2);
const exported = (token: string) => ({ label: 'Shell profile', text: `export GRAFT_TOKEN=${token}` });

export const clientConfig = (url: string, authorization = bearer) =>
  json({ mcpServers: { graft: { type: 'http', url, headers: { Authorization: authorization } } } });

export const harnesses = {
  hermes: {
    label: 'Hermes',
    blocks: (url, token) => [
      { label: '~/.hermes/.env', text: `GRAFT_TOKEN=${token}` },
      {
        label: '~/.hermes/config.yaml',
        text: `mcp_servers:\n  graft:\n    url: "${url}"\n    headers:\n      Authorization: "${bearer}"`,
      },
    ],
    next: 'Then restart Hermes.',
  },
  openclaw: {
    label: 'OpenClaw',
    blocks: (url, token) => [
      { label: '~/.openclaw/.env', text: `GRAFT_TOKEN=${token}` },
      {
        label: '~/.openclaw/openclaw.json',
        text: json({
          mcp: { servers: { graft: { url, transport: 'streamable-http', headers: { Authorization: bearer } } } },
        }),
      },
    ],
    next: 'Then restart the Gateway.',
  },
  any: {
    label: 'Any MCP client',
    blocks: (url, token) => [exported(token), { label: "The client's MCP config", text: clientConfig(url) }],
    next: 'Then start the client from a new shell.',
  },
  claudeCode: {
    label: 'Claude Code',
    blocks: (url, token) => [
      exported(token),
      {
        label: 'Run once',
        text: `claude mcp add --transport http --scope user graft ${url} --header 'Authorization: ${bearer}'`,
      },
    ],
    next: 'Then start Claude Code from a new shell, and check with /mcp.',
  },
} satisfies Record<string, Harness>;

export type HarnessName = keyof typeof harnesses;
