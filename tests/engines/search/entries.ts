import type { SearchEntry } from '../../../core/specs/search/search.ts';

const status = { name: 'status', values: ['open', 'closed'] };

/** A help desk, with the traps that real specs have: a membership, a deprecated twin and a search by POST. */
export const desk: SearchEntry[] = [
  { key: 'GET /tickets', operationId: 'listTickets', summary: 'List tickets', parameters: [status], returnsList: true },
  { key: 'POST /tickets', operationId: 'createTicket', summary: 'Create a ticket', body: [{ name: 'subject' }] },
  { key: 'POST /v0/tickets', summary: 'Create a ticket', deprecated: true },
  { key: 'POST /tickets/search', summary: 'Search tickets', body: [{ name: 'text' }] },
  { key: 'GET /tickets/{id}', operationId: 'getTicket', summary: 'Get a ticket' },
  { key: 'PATCH /tickets/{id}', summary: 'Update a ticket', body: [status, { name: 'assignee' }] },
  { key: 'DELETE /tickets/{id}', summary: 'Delete a ticket' },
  { key: 'GET /tickets/{id}/comments', summary: 'List the comments on a ticket', tags: ['Conversation'] },
  { key: 'POST /tickets/{id}/comments', summary: 'Add a comment to a ticket', tags: ['Conversation'] },
  { key: 'GET /users/{id}', summary: 'Get a user' },
  { key: 'GET /me', summary: 'Get the authenticated user' },
  { key: 'DELETE /teams/{team}/users/{id}', summary: 'Remove a user from a team' },
  { key: 'POST /teams/{team}/labels', summary: 'Create a label' },
  { key: 'POST /projects/{project}/labels', summary: 'Create a label' },
  { key: 'POST /custom', summary: 'Create a custom' },
  { key: 'GET /new-articles', summary: 'Get new articles' },
];

const syllables = ['ba', 'ke', 'lo', 'mu', 'ri', 'sa', 'to', 'vu', 'zo', 'ni'];
const nameOf = (number: number) =>
  `${[...String(number).padStart(3, '0')].map((digit) => syllables[Number(digit)]).join('')}k`;

/** 1,200 operations on 240 resources, under two owners. */
export const largeRest: SearchEntry[] = Array.from({ length: 240 }, (_, number) => {
  const path = `${number % 2 ? '/sites/{site}' : '/accounts/{account}'}/${nameOf(number)}s`;
  return [`GET ${path}`, `POST ${path}`, ...['GET', 'PUT', 'DELETE'].map((method) => `${method} ${path}/{id}`)];
}).flatMap((keys) => keys.map((key) => ({ key })));

export const largeGraph: SearchEntry[] = Array.from({ length: 240 }, (_, number) => {
  const type = nameOf(number).replace(/^./, (letter) => letter.toUpperCase());
  return [`query ${nameOf(number)}`, ...['create', 'update', 'delete'].map((verb) => `mutation ${verb}${type}`)];
}).flatMap((keys) => keys.map((key) => ({ key })));
