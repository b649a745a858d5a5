import type { RequestListener } from 'node:http';
import { json } from 'node:stream/consumers';
import { z } from 'zod';

export const helpdeskKey = 'helpdesk-demo-key';

const ticketStatus = z.enum(['open', 'closed']);
const newReply = z.object({ text: z.string().describe('What the customer reads') });
export const ticket = z.object({ id: z.int(), subject: z.string(), status: ticketStatus, replies: z.array(newReply) });

const content = (schema: z.ZodType) => ({
  'application/json': { schema: z.toJSONSchema(schema, { target: 'openapi-3.0' }) },
});
const operation = (operationId: string, summary: string, result: z.ZodType, more: object) => ({
  operationId,
  summary,
  ...more,
  responses: { 200: { description: 'OK', content: content(result) } },
});
const byId = { parameters: [{ name: 'id', in: 'path', required: true, schema: { type: 'integer' } }] };

const spec = {
  openapi: '3.0.3',
  info: { title: 'Helpdesk', version: '1' },
  paths: {
    '/tickets': {
      get: operation('listTickets', 'List tickets', z.array(ticket), {
        parameters: [{ name: 'status', in: 'query', schema: { type: 'string', enum: ticketStatus.options } }],
      }),
    },
    '/tickets/{id}': {
      get: operation('getTicket', 'Get a ticket', ticket, byId),
      delete: operation('deleteTicket', 'Delete a ticket', ticket, byId),
    },
    '/tickets/{id}/replies': {
      post: operation('replyToTicket', 'Reply to a ticket', ticket, {
        ...byId,
        requestBody: { required: true, content: content(newReply) },
      }),
    },
  },
};

/** The demo's vendor: a helpdesk that wants a bearer key, with its spec at /openapi.json. */
export function helpdesk(): RequestListener {
  const tickets: z.infer<typeof ticket>[] = [
    { id: 1, subject: 'The export stops at 10,000 rows', status: 'open', replies: [] },
    { id: 2, subject: 'Where is my invoice for March?', status: 'open', replies: [] },
    { id: 3, subject: 'Thanks for the dark mode', status: 'closed', replies: [] },
  ];

  return async (request, response) => {
    const answer = (status: number, body: unknown) =>
      void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const [path = '', query] = String(request.url).split('?');
    const route = `${request.method} ${path.replace(/\d+/, '{id}')}`;
    const found = tickets.find(({ id }) => String(id) === path.split('/')[2]);

    if (route === 'GET /openapi.json') return answer(200, spec);
    if (request.headers.authorization !== `Bearer ${helpdeskKey}`) return answer(401, { message: 'Unknown API key' });
    if (route === 'GET /tickets') {
      const wanted = new URLSearchParams(query).get('status');
      const listed = tickets.filter(({ status }) => !wanted || status === wanted);
      return answer(200, listed);
    }
    if (found && route === 'GET /tickets/{id}') return answer(200, found);
    if (found && route === 'DELETE /tickets/{id}') return answer(200, tickets.splice(tickets.indexOf(found), 1)[0]);
    if (!found || route !== 'POST /tickets/{id}/replies') return answer(404, { message: 'Not found' });
    const reply = newReply.safeParse(await json(request).catch(() => undefined)).data;
    if (!reply) return answer(400, { message: 'A reply needs text' });
    found.replies.push(reply);
    answer(200, found);
  };
}
