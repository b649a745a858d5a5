import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { allow, newPerson } from './callers.ts';
import { onLoopback } from './loopback.ts';

const id = { name: 'id', in: 'path', required: true, schema: { type: 'integer' } };
const note = { type: 'object', required: ['title'], properties: { title: { type: 'string' } } };
const operation = (operationId, summary, more = {}) => ({
  operationId,
  summary,
  responses: { 200: { description: 'OK' } },
  ...more,
});
const requestBody = { required: true, content: { 'application/json': { schema: note } } };

const spec = {
  openapi: '3.0.3',
  info: { title: 'Notes', version: '1' },
  paths: {
    '/notes': {
      get: operation('listNotes', 'List notes'),
      post: operation('createNote', 'Create a note', { requestBody }),
    },
    '/notes/{id}': {
      get: operation('getNote', 'Get a note', { parameters: [id] }),
      delete: operation('deleteNote', 'Delete a note', { parameters: [id] }),
    },
    '/labels': { get: operation('listLabels', 'List labels') },
    '/mirror': { get: operation('mirror', 'Show the request') },
    '/broken': { get: operation('broken', 'Always fails') },
    '/void': { post: operation('swallow', 'Takes a request and hangs up') },
  },
};

/** A small vendor on loopback, with its spec at `/openapi.json`. `received` has every call but those for a spec. */
export async function startNotes(port = 0) {
  const notes = [{ id: 1, title: 'First' }];
  const received = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const path = url.split('?')[0];
    const body = await text(request);
    const reply = (status, json) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
    if (path === '/openapi.json') return reply(200, spec);
    if (!/^\/(notes|labels|mirror|broken|void)/.test(path)) return reply(404, { message: 'No such page' });
    received.push({ method, url, headers, body });
    if (path === '/void') return request.socket.destroy();
    if (path === '/broken') return reply(500, { message: 'Out of order' });
    if (path === '/mirror') return reply(200, { url, headers });
    if (path === '/labels') return reply(200, ['red']);
    if (method === 'POST') return reply(201, notes[notes.push({ id: notes.length + 1, ...JSON.parse(body) }) - 1]);
    reply(200, path === '/notes' ? notes : notes[0]);
  });
  const { host } = await onLoopback(server.unref(), port);
  const writes = () => received.filter(({ method }) => method !== 'GET');
  return { url: `http://${host}`, received, writes };
}

/** A person with a connection to a new notes vendor, and an agent that has it in scope. */
export async function withNotes(graft, { connection = {}, agent: settings = {}, port = 0 } = {}) {
  const [vendor, person] = await Promise.all([startNotes(port), newPerson(graft)]);
  await allow(graft, vendor.url);
  const secret = `key/${randomBytes(12).toString('base64')}`;
  const fields = { vendor: 'notes', baseUrl: vendor.url, scheme: 'bearer', secret, ...connection };
  const { id: connectionId } = await person.call('POST /connections', fields);
  const agent = await person.newAgent({ scope: [connectionId], ...settings });
  const acquire = (request) => acquired(person, agent, { connectionId, goal: request.operation, ...request });
  return { vendor, person, agent, connectionId, secret, acquire };
}

/** Runs a job until it ends or needs input, allowing the build if that is asked. */
export async function acquired(person, agent, request) {
  const job = await agent.call('acquire', request);
  if (job.status === 'awaiting_approval') await person.answer(job.actionId);
  return followed(agent, job);
}

/** Gives a job its input, and runs it until it ends or needs more. */
export const continued = async (agent, input) => followed(agent, await agent.call('acquire_continue', input));

async function followed(agent, job) {
  while (['awaiting_approval', 'running'].includes(job.status))
    job = await agent.call('acquire_status', { jobId: job.jobId });
  return job;
}
