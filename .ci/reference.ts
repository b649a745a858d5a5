// Writes docs/reference.md from the contracts in proto/, so that the two cannot differ: `npm run docs`.
import { globSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import type { Capability } from '../proto/capability.ts';
import { errorStatus } from '../proto/errors.ts';

const files = globSync(`${import.meta.dirname}/../proto/*.ts`).sort();
const exported: unknown[] = (await Promise.all(files.map((file) => import(file)))).flatMap(Object.values);
const capabilities = exported.filter((value): value is Capability => value instanceof Object && 'route' in value);

const code = (text: string) => `\`${text}\``;
const table = (header: string[], rows: string[][]) =>
  [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

function inputOf({ input }: Capability): string {
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
  return Object.keys(properties)
    .map((name) => code(required.includes(name) ? name : `${name}?`))
    .join(', ');
}

const needs = ({ access: { agent = [] } }: Capability) => [agent].flat().map(code);
const persons = { visitor: 'anyone', person: 'a person', admin: 'an admin' };
const callers = (capability: Capability) =>
  [...needs(capability), capability.access.person && persons[capability.access.person]].filter(Boolean).join(', ');

const tools = capabilities.filter(({ tool }) => tool);
const routes = capabilities
  .filter(({ tool }) => !tool)
  .toSorted((one, other) => one.route.replace(/\w+ /, '').localeCompare(other.route.replace(/\w+ /, ''), 'en'));
const statuses = Object.entries(Object.groupBy(Object.entries(errorStatus), ([, status]) => status));

writeFileSync(
  new URL('../docs/reference.md', import.meta.url),
  `# Reference

MCP is at \`/mcp\`. Routes are under \`/api/v1\`, and \`/api/v1/openapi.json\` has their full schemas. An agent sends
\`Authorization: Bearer <token>\` and needs one of the permissions named; a person sends the cookie from \`POST /session\`.
Input marked \`?\` is optional. \`npm run docs\` writes this page from \`proto/\`.

## MCP tools

Each is a route too. An agent also has \`<vendor>__<name>\` for each tool in its [working set](tools.md), and
[\`execute__<connection id>\`](modules.md) for each connection in its scope.

${table(
  ['Tool', 'Route', 'For', 'Input', 'Does'],
  tools.map((tool) => [code(tool.name), code(tool.route), callers(tool), inputOf(tool), tool.description]),
)}

## Other routes

${table(
  ['Route', 'For', 'Input', 'Does'],
  routes.map((route) => [code(route.route), callers(route), inputOf(route), route.description]),
)}

## Refusals

A refusal is \`{error, message}\`: a stable code, and a sentence that names the next step. On MCP it is a result with
\`isError\`. Waiting for a person is not a refusal: the result is \`{status: "awaiting_approval", actionId, url}\`.

${table(
  ['HTTP status', 'Codes'],
  statuses.map(([status, codes = []]) => [status, codes.map(([name]) => code(name)).join(', ')]),
)}
`,
);
