import { onTestFinished } from 'vitest';
import { allow, newPerson } from './callers.ts';
import { startModel } from './model.ts';
import { acquired } from './notes-vendor.ts';
import { startVendor } from './vendor.ts';

/** A new person with a connection called `acme` to this address, and an agent that has it in scope. */
export async function connectedTo(graft, baseUrl: string, fields = {}) {
  const [person] = await Promise.all([newPerson(graft), allow(graft, baseUrl)]);
  const connection = { vendor: 'acme', baseUrl, scheme: 'none', ...fields };
  const { id: connectionId } = await person.call('POST /connections', connection);
  const agent = await person.newAgent({ scope: [connectionId] });
  /** Gives the new tool's name. */
  async function acquire(operation: string, example?: object) {
    const job = await acquired(person, agent, { connectionId, goal: operation, operation, example });
    if (job.status !== 'succeeded') throw new Error(`${operation} was not acquired: ${JSON.stringify(job)}`);
    return job.result.tool;
  }
  return { person, agent, connectionId, acquire };
}

/** The same, to a loopback vendor with these routes that lasts for the test. */
export async function withVendor(graft, routes, fields = {}) {
  const vendor = await startVendor(routes);
  onTestFinished(vendor.stop);
  return { vendor, ...(await connectedTo(graft, vendor.url, fields)) };
}

/** Sets a scripted model, which lasts for the test, as the person's own. */
export async function giveModel(graft, person, script) {
  const model = await startModel(script);
  onTestFinished(model.stop);
  await allow(graft, model.settings.baseUrl);
  await person.call('PUT /model', model.settings);
  return model;
}
