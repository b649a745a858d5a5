import { allow, newPerson } from '../support/callers.ts';
import { acquired } from '../support/notes-vendor.ts';
import { wireClient } from './wire-client.ts';

/** A person who can connect the benchmark's vendor, with a secret, for a new agent. */
export async function shopOwner(graft, vendor, person?) {
  await allow(graft, vendor.url);
  person ??= await newPerson(graft);
  return async (name, spec) => {
    const connection = {
      vendor: name,
      baseUrl: vendor.url,
      specUrl: vendor.url + spec,
      scheme: 'bearer',
      secret: 'a-secret',
    };
    const { id: connectionId } = await person.call('POST /connections', connection);
    const agent = await person.newAgent({ scope: [connectionId], workingSetCap: 50 });
    const client = await wireClient(`${graft.url}/mcp`, agent.token);
    const wired = { call: async (tool, input) => (await client.call(tool, input)).structuredContent };
    async function acquire(request) {
      const job = await acquired(person, wired, { connectionId, goal: request.operation, ...request });
      if (job.status !== 'succeeded') throw new Error(`The job did not succeed: ${JSON.stringify(job)}`);
      return job.result.tool;
    }
    return { person, agent, connectionId, client, acquire };
  };
}

/** Fails the run unless the vendor's item came back. */
export function expectItem(result) {
  if (!JSON.stringify(result).includes('Item 7')) throw new Error(`Not the item: ${JSON.stringify(result)}`);
}
