import { rest } from './callers.ts';

/** Every route and tool, as the running Graft describes them. */
export async function capabilitiesOf(graft) {
  const { paths } = await rest(graft).call('GET /openapi.json');
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { operationId, security, parameters, requestBody, ...more }]) => ({
      ...{ name: operationId, path, method: method.toUpperCase(), parameters, isTool: 'x-mcp-tool' in more },
      body: requestBody?.content['application/json'].schema,
      needs: security.flatMap(({ token = [] }) => token),
      forPersons: security.some(({ session }) => session),
      forAdmins: security.some(({ session }) => session?.includes('admin')),
      open: security.length === 0,
    })),
  );
}

const plausible = { operation: 'GET /notes', code: 'return 1', content: 'text', option: 'keep', effect: 'read' };

function sample(name, schema) {
  if (name in plausible) return plausible[name];
  if (schema.enum) return schema.enum[0];
  return { boolean: true, integer: 1, number: 1, array: [], object: {} }[schema.type] ?? 'text';
}

/** A valid input that names the owner's things wherever it can name anything. */
export function aimedAt(owner, { path, parameters, body }) {
  const named = {};
  const input = {};
  const fields = [...parameters, ...Object.entries(body?.properties ?? {}).map(([name, schema]) => ({ name, schema }))];
  for (const { name, schema, in: where, required = body?.required.includes(name) } of fields) {
    const noun = name === 'id' ? path.match(/([\w-]+)\/\{id\}/)[1] : name;
    if (where === 'path' || /^id$|Id$/.test(name)) {
      if (!(noun in owner.ids) && required) throw new Error(`Add "${noun}" to tests/support/one-of-everything.ts`);
      if (noun in owner.ids) named[name] = owner.ids[noun];
    } else if (required || name === 'content') input[name] = sample(name, schema);
  }
  return {
    input: { ...input, ...named },
    names: parameters.some((given) => given.in === 'path') || body?.required.some((name) => name in named),
  };
}

export function sendTo(caller, { method, path }, input) {
  const filled = path.replace(/\{(\w+)\}/g, (_all, name) => encodeURIComponent(input[name]));
  return method === 'GET'
    ? caller.send(`GET ${filled}?${new URLSearchParams(input)}`)
    : caller.send(`${method} ${filled}`, input);
}
