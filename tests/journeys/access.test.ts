// Generated from Graft's own list of routes and tools, so that a new one is tried without anyone remembering to.
import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { agentWith, newPerson, rest } from '../support/callers.ts';
import { oneOfEverything } from '../support/one-of-everything.ts';

const graft = inject('graft');
const permissions = ['tools', 'read', 'sync', 'resolve'];

const { paths } = await rest(graft).call('GET /openapi.json');
const capabilities = Object.entries(paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, { operationId, security, parameters, requestBody, ...more }]) => ({
    ...{ name: operationId, path, method: method.toUpperCase(), parameters, isTool: 'x-mcp-tool' in more },
    body: requestBody?.content['application/json'].schema,
    needs: security.flatMap(({ token = [] }) => token),
    forPersons: security.some(({ session }) => session),
    forAdmins: security.some(({ session }) => session?.includes('admin')),
    open: security.length === 0,
  })),
);

let owner, stranger, revoked;
const holding = new Map();

beforeAll(async () => {
  [owner, stranger] = await Promise.all([oneOfEverything(graft, inject('gitea')), newPerson(graft)]);
  revoked = await stranger.newAgent({ permissions });
  await stranger.call(`DELETE /agents/${revoked.id}`);
});

function strangersAgent(held) {
  if (!holding.has(held.join())) holding.set(held.join(), stranger.newAgent({ permissions: held }));
  return holding.get(held.join());
}

const plausible = { operation: 'GET /notes', code: 'return 1', content: 'text', option: 'keep', effect: 'read' };

function sample(name, schema) {
  if (name in plausible) return plausible[name];
  if (schema.enum) return schema.enum[0];
  return { boolean: true, integer: 1, number: 1, array: [], object: {} }[schema.type] ?? 'text';
}

/** A valid input that names the owner's things wherever it can name anything. */
function aimedAtOwner({ path, parameters, body }) {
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

function send(caller, capability) {
  const { method, path } = capability;
  const { input } = aimedAtOwner(capability);
  const filled = path.replace(/\{(\w+)\}/g, (_all, name) => encodeURIComponent(input[name]));
  return method === 'GET'
    ? caller.send(`GET ${filled}?${new URLSearchParams(input)}`)
    : caller.send(`${method} ${filled}`, input);
}

const viaMcp = (agent, capability) => agent.tool(capability.name, aimedAtOwner(capability).input);

test('the list is the real one', () => {
  expect(capabilities.filter(({ isTool }) => isTool).map(({ name }) => name)).toEqual(
    expect.arrayContaining(['acquire', 'sync_status']),
  );
  expect(
    capabilities
      .filter(({ open }) => open)
      .map(({ name }) => name)
      .sort(),
  ).toEqual(['get_session', 'sign_in', 'sign_up']);
});

describe.each(capabilities.filter(({ open }) => !open))('$name', (capability) => {
  const { needs, forPersons, forAdmins, isTool, method } = capability;

  test('refuses nobody, a revoked agent and an agent without its permission', async () => {
    expect(await send(rest(graft), capability)).toMatchObject({ status: 401, body: { error: 'unauthenticated' } });
    expect(await send(revoked.rest, capability)).toMatchObject({ status: 401, body: { error: 'revoked' } });
    const without = await strangersAgent(permissions.filter((held) => !needs.includes(held)));
    const error = needs.length > 0 ? 'missing_permission' : 'forbidden';
    expect(await send(without.rest, capability)).toMatchObject({ status: 403, body: { error } });
    expect(await viaMcp(without, capability)).toMatchObject({ error: isTool ? error : 'not_found' });
    if (!isTool) return;
    expect(await without.toolNames()).not.toContain(capability.name);
    await expect(viaMcp(revoked, capability)).rejects.toThrow(/revoked/);
    await expect(viaMcp(agentWith(graft, `graft_${randomUUID()}`), capability)).rejects.toThrow(/unauthenticated/);
  });

  // A change that names nothing acts on its caller's own things alone, as signing out does.
  const reachesOthers =
    forAdmins ||
    method === 'GET' ||
    /\{/.test(capability.path) ||
    capability.body?.required.some((name) => /Id$/.test(name));

  if (!reachesOthers) return;

  test('shows another person nothing, and does nothing to them', async () => {
    const { names } = aimedAtOwner(capability);
    const agent = await strangersAgent(permissions);
    const results = [];
    if (forPersons) results.push((await send(stranger, capability)).body);
    if (needs.length > 0) results.push((await send(agent.rest, capability)).body);
    if (isTool) results.push(await viaMcp(agent, capability));
    for (const result of results) {
      if (forAdmins) expect(result.error).toBe('forbidden');
      else if (names) expect(result).toMatchObject({ error: 'not_found' });
      for (const mark of owner.marks) expect(JSON.stringify(result)).not.toContain(mark);
    }
  });
});
