// How many operations of real specs become tools that MCP clients accept, how fast, and how small.
//   node tests/bench/compile.ts [--sample N] [--seed N] [--validator URL] FILE_OR_FOLDER...
// With --validator (a `prism mock` of the one spec given), requests built from generated input are sent to it.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { ToolSchema } from '@modelcontextprotocol/sdk/types.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import * as fc from 'fast-check';
import { prepare } from '../../core/calls/prepare.ts';
import { Vendor } from '../../core/calls/vendor.ts';
import { Egress } from '../../core/egress/egress.ts';
import { toolInputs } from '../support/inputs.ts';
import { readSpec } from '../support/specs.ts';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { sample: { type: 'string' }, seed: { type: 'string', default: '1' }, validator: { type: 'string' } },
});
const seed = Number(options.seed);
const baseUrl = options.validator ?? 'https://vendor.example';
const vendor = 'some-vendor';

const all = positionals.flatMap((path) =>
  statSync(path).isFile()
    ? path
    : readdirSync(path, { recursive: true, encoding: 'utf8' })
        .filter((name) => /\.(json|ya?ml)$/.test(name) && !/(_index|package)\.json$/.test(name))
        .sort()
        .map((name) => join(path, name)),
);
const size = Math.min(all.length, Number(options.sample ?? all.length));
const [files] = await fc.sample(fc.shuffledSubarray(all, { minLength: size, maxLength: size }), { seed, numRuns: 1 });

// Neighbouring files stand in for a spec's other files.
const fromDisk = async ({ url }) => {
  if (url.host !== 'specs.example') throw new Error('offline');
  return { status: 200, headers: {}, body: readFileSync(decodeURIComponent(url.pathname)) };
};

const ajv = new Ajv2020();
const faults = new Map();
const note = (kind, where) => faults.set(kind, [...(faults.get(kind) ?? []), where]);

function clientFault({ name, description, inputSchema }) {
  const tool = { name: `${vendor}__${name}`, description, inputSchema };
  if (!/^[\w-]{1,64}$/.test(tool.name)) return 'unsafe name';
  if (!ToolSchema.safeParse(tool).success) return 'not an MCP tool';
  if (!ajv.validateSchema(inputSchema)) return `not JSON Schema: ${ajv.errors[0].message}`;
  if (Object.keys(inputSchema.properties).some((input) => !/^[\w.-]{1,64}$/.test(input))) return 'unsafe input name';
}

const egress = new Egress({ allowedHosts: [new URL(baseUrl).host], ownPorts: [] });
const validator = new Vendor(egress, {
  baseUrl,
  credential: { scheme: 'header', name: 'authorization', secret: 'token 0123456789' },
});
const count = { operations: 0, accepted: 0, requests: 0, built: 0, valid: 0, ms: 0 };
const sizes = [];

async function tryRequests(operation, where) {
  // The validator serves every path at its root.
  const build = prepare({ ...operation, plan: { ...operation.plan, base: '' } });
  for (const input of await fc.sample(toolInputs(operation), { seed, numRuns: options.validator ? 3 : 1 })) {
    count.requests++;
    try {
      const request = build(input, baseUrl);
      count.built++;
      if (!options.validator) continue;
      const { headers, body } = await validator.send(request, 'write');
      const violations = String(headers['sl-violations'] ?? '');
      if (
        /"location":\["request"[^\]]*\],"severity":"Error"/.test(violations) ||
        /#(UNPROCESSABLE|NO_PATH|NO_METHOD|INVALID_CONTENT)/.test(String(body))
      ) {
        note('invalid request', `${where} ${(violations || String(body)).slice(0, 240)}`);
      } else count.valid++;
    } catch (error) {
      note(
        /must (match|have at \w+ \d+ character)/.test(error.message)
          ? 'generated text missed its pattern or length'
          : 'input refused',
        `${where} ${error.message.slice(0, 160)}`,
      );
    }
  }
}

for (const file of files) {
  const specUrl = `https://specs.example${pathToFileURL(file).pathname}`;
  const before = process.cpuUsage();
  const spec = await readSpec({ vendor, baseUrl, specUrl }, fromDisk).catch((error) => {
    count.operations += error.details?.skipped ?? 0;
    note(`spec refused: ${error.message.replace(specUrl, '').slice(0, 90)}`, file);
  });
  const { user, system } = process.cpuUsage(before);
  count.ms += (user + system) / 1000;
  if (!spec) continue;
  count.operations += spec.operations.length + spec.skipped.length;
  for (const { key, reason } of spec.skipped) note(`skipped: ${reason.slice(0, 40)}`, `${file} ${key}`);
  if (new Set(spec.operations.map(({ name }) => name)).size < spec.operations.length) note('names repeat', file);
  for (const operation of spec.operations) {
    const fault = clientFault(operation);
    if (fault) note(fault, `${file} ${operation.key}`);
    else count.accepted++;
    sizes.push(JSON.stringify(operation.inputSchema).length + operation.description.length);
    await tryRequests(operation, `${file.split('/').at(-1)} ${operation.key}`);
  }
}
await egress.close();

const share = (part, whole) => `${part} of ${whole} (${((100 * part) / whole).toFixed(2)}%)`;
const at = (rank) => sizes[Math.floor((sizes.length - 1) * rank)];
sizes.sort((a, b) => a - b);
for (const [kind, places] of faults)
  console.log(`${places.length} × ${kind}\n    ${places.slice(0, 20).join('\n    ')}`);
console.log(`${files.length} specs compiled in ${Math.round(count.ms)} ms of CPU`);
console.log(`tools that clients accept: ${share(count.accepted, count.operations)}`);
console.log(`bytes of a tool: median ${at(0.5)}, 99th percentile ${at(0.99)}, largest ${at(1)}`);
console.log(`requests built from generated input: ${share(count.built, count.requests)}`);
if (options.validator) console.log(`valid under the validator: ${share(count.valid, count.built)}`);
