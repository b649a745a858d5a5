// Generated from Graft's own list of routes and tools, so that a new one is tried without anyone remembering to.
import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { agentWith, newPerson, rest } from '../support/callers.ts';
import { aimedAt, capabilitiesOf, sendTo } from '../support/capabilities.ts';
import { oneOfEverything } from '../support/one-of-everything.ts';

const graft = inject('graft');
const permissions = ['tools', 'read', 'sync', 'resolve'];

const capabilities = await capabilitiesOf(graft);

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

const aimedAtOwner = (capability) => aimedAt(owner, capability);
const send = (caller, capability) => sendTo(caller, capability, aimedAtOwner(capability).input);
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
