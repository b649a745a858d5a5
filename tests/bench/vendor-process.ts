// The vendor that Graft and its peers all call, in a process of its own: node vendor-process.ts <port> <large spec>
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';

const [port, largeSpec] = process.argv.slice(2);
const item = (id) => ({ id, name: `Item ${id}`, tags: ['new', 'blue'], price: 12.5, note: 'In stock since Monday.' });
const ok = { 200: { description: 'OK' } };
const id = { name: 'id', in: 'path', required: true, schema: { type: 'integer' } };
const paths = {
  '/items/{id}': { get: { operationId: 'getItem', summary: 'Get an item', parameters: [id], responses: ok } },
  '/export': { get: { operationId: 'exportItems', summary: 'Export every item', responses: ok } },
};
const json = (value) => Buffer.from(JSON.stringify(value));
const pages = {
  '/small.json': json({ openapi: '3.0.3', info: { title: 'Shop', version: '1' }, paths }),
  '/large.json': readFileSync(largeSpec),
  '/export': json(Array.from({ length: 110_000 }, (_, at) => item(at))),
};
const oneItem = json(item(7));

createServer(({ url }, response) => {
  const body = pages[url] ?? oneItem;
  response.writeHead(200, { 'content-type': 'application/json', 'content-length': body.length }).end(body);
}).listen(Number(port), '127.0.0.1');
