import { afterAll } from 'vitest';
import { classify } from '../../../core/calls/classify.ts';
import { prepare } from '../../../core/calls/prepare.ts';
import { readReply } from '../../../core/calls/reply.ts';
import { suppliedBy, Vendor } from '../../../core/calls/vendor.ts';
import { Egress } from '../../../core/egress/egress.ts';
import { readAside } from '../../../core/specs/reader.ts';
import { openapi, startVendor } from '../../support/vendor.ts';

/** The engines, joined as the toolbox joins them, in front of two loopback servers. */
export async function startRig(otherwise?) {
  const [server, elsewhere] = await Promise.all([startVendor({}, otherwise), startVendor({}, otherwise)]);
  const egress = new Egress({ allowedHosts: [server.host, elsewhere.host], ownPorts: [] });
  afterAll(async () => {
    server.stop();
    elsewhere.stop();
    await egress.close();
  });

  const line = (access = {}) => new Vendor(egress, { baseUrl: server.url, credential: { scheme: 'none' }, ...access });

  async function connect(source, settings = {}) {
    const access = { baseUrl: server.url, credential: { scheme: 'none' }, ...settings };
    const vendor = line(access);
    const { baseUrl, hosts } = access;
    const request = { vendor: 'acme', baseUrl, hosts, supplied: suppliedBy(access), ...source };
    const operations = [];
    const { facts, ...read } = await readAside({ request }, vendor.read, async ({ lines }) => {
      for (const line of String(lines).split('\n').filter(Boolean)) operations.push(JSON.parse(line));
    });
    const tools = operations.map((operation) => {
      const build = prepare(operation);
      async function call(input = {}) {
        const request = build(input, access.baseUrl);
        return readReply(await vendor.send(request, classify(request, { operation }).effect), operation);
      }
      /** What the vendor received. */
      const sends = (input) => call(input).then(() => server.received.at(-1));
      return { ...operation, build: (input) => build(input, access.baseUrl), call, sends };
    });
    return { ...read, ...facts, operations, tools, tool: (key) => tools.find((tool) => tool.key === key) };
  }

  const toolsOf = (spec, settings?) => connect({ text: JSON.stringify(spec) }, settings);

  /** The tool of a spec that has one operation. */
  async function toolOf(key, operation = {}, rest = {}, settings = {}) {
    const [method, path] = key.split(' ');
    return (await toolsOf(openapi({ [path]: { [method.toLowerCase()]: operation } }, rest), settings)).tools[0];
  }

  return { server, elsewhere, line, connect, toolsOf, toolOf };
}

export const text = { type: 'string' };
export const integer = { type: 'integer' };
export const list = (items) => ({ type: 'array', items });
export const object = (properties, required?) => ({ type: 'object', properties, required });
export const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
export const schemas = (defined) => ({ components: { schemas: defined } });
export const parameter = (where, name, schema = text, rest = {}) => ({ in: where, name, schema, ...rest });
export const takes = (schema, mediaType = 'application/json', rest = {}) => ({
  requestBody: { required: true, content: { [mediaType]: { schema, ...rest } } },
});
export const swagger = (paths, rest = {}) => ({ swagger: '2.0', info: { title: 'Vendor' }, paths, ...rest });
