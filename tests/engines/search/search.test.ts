import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { buildIndex, outline, type SearchEntry, search } from '../../../core/specs/search/search.ts';
import { limits } from '../../../proto/limits.ts';
import { desk, largeGraph, largeRest } from './entries.ts';

const stored = (entries: SearchEntry[]) => JSON.parse(JSON.stringify(buildIndex(entries)));
const index = stored(desk);
const found = (query: string, within = index) => search(within, query).candidates.map(({ operation }) => operation);
const picked = (goal: string, within = index) => (search(within, goal).clear ? found(goal, within)[0] : undefined);

describe('picking alone', () => {
  it.each([
    ['list the open tickets', 'GET /tickets'],
    ['Create a Ticket.', 'POST /tickets'],
    ['I need a tool to create a ticket called "Delete my comments"', 'POST /tickets'],
    ['  GET TICKET 4411\r\n', 'GET /tickets/{id}'],
    ['search tickets for "printer"', 'POST /tickets/search'],
    ['add a comment to ticket #12', 'POST /tickets/{id}/comments'],
    ['remove a user from a team', 'DELETE /teams/{team}/users/{id}'],
    ['delete a duplicate ticket', 'DELETE /tickets/{id}'],
    ['create a ticket for the outage', 'POST /tickets'],
    ['close ticket 12', 'PATCH /tickets/{id}'],
    ['change the assignee of a ticket', 'PATCH /tickets/{id}'],
    ['post a comment on a ticket', 'POST /tickets/{id}/comments'],
    ['which comments are on ticket 4', 'GET /tickets/{id}/comments'],
    ['getTicket', 'GET /tickets/{id}'],
    ['patch /tickets/{ticketId}/', 'PATCH /tickets/{id}'],
  ])('picks for %j', (goal, operation) => expect(picked(goal)).toBe(operation));

  it.each([
    'order a pizza',
    'delete a comment',
    'delete a user',
    'delete all tickets',
    'delete a watched ticket',
    'list deleted tickets',
    'delete the ticket history',
    'delete the ticket Comment',
    'remove ticket 7 from Billing',
    'do not delete a ticket',
    'create a ticket and close it',
    'create a label',
    'create a customer',
    'create an article',
    'change the priority of a ticket',
    'remove the assignee of a ticket',
    'who is on the ticket',
  ])('asks about %j', (goal) => expect(picked(goal)).toBeUndefined());

  it('takes no operation for a narrower or wider one that changes something', () => {
    const near = stored([
      { key: 'DELETE /users/{id}', summary: 'Delete a user', parameters: [{ name: 'blocked' }] },
      { key: 'DELETE /orders/{id}/labels', summary: 'Remove all labels' },
      { key: 'POST /invoices', summary: 'Create an invoice', body: [{ name: 'repeatingInvoiceId' }] },
      { key: 'GET /repeating-invoices', summary: 'List repeating invoices' },
      { key: 'POST /test/send_email', summary: 'Send a test email' },
    ]);
    const goals = ['remove a blocked user', 'remove a label', 'create a repeating invoice', 'send an email'];
    expect(goals.filter((goal) => picked(goal, near))).toEqual([]);
    expect(picked('remove a user', near)).toBe('DELETE /users/{id}');
  });

  it('needs no more than paths, or the names of a GraphQL schema', () => {
    const bare = stored(['GET /notes', 'POST /notes', 'GET /notes/{id}', 'DELETE /notes/{id}'].map((key) => ({ key })));
    const graph = stored(
      ['query books', 'query book', 'mutation addBook', 'mutation deleteBook'].map((key) => ({ key })),
    );
    const goalsFor = (noun: string) => [`list ${noun}s`, `add a ${noun}`, `show ${noun} 3`, `delete a ${noun}`];
    expect(goalsFor('note').map((goal) => picked(goal, bare))).toEqual([
      'GET /notes',
      'POST /notes',
      'GET /notes/{id}',
      'DELETE /notes/{id}',
    ]);
    expect(goalsFor('book').map((goal) => picked(goal, graph))).toEqual([
      'query books',
      'mutation addBook',
      'query book',
      'mutation deleteBook',
    ]);
  });
});

describe('ranking', () => {
  it.each([
    ['resolve ticket 12', 'PATCH /tickets/{id}'],
    ['report a bug', 'POST /tickets'],
    ['reply to the customer on ticket 9', 'POST /tickets/{id}/comments'],
    ['who am I logged in as', 'GET /me'],
  ])('offers the operation first for %j, and leaves the choice', (goal, operation) => {
    expect(found(goal)[0]).toBe(operation);
    expect(picked(goal)).toBeUndefined();
  });

  it('offers only the tools that a query bears on, by their own names', () => {
    const toolbox = stored([
      { id: 'desk__list_tickets', key: 'GET /tickets', summary: 'List tickets', tags: ['desk'] },
      { id: 'desk-2__list_tickets', key: 'GET /tickets', summary: 'List tickets', tags: ['desk-2'] },
      { id: 'mail__send', key: 'mail__send', summary: 'Send an email', tags: ['mail'] },
    ]);
    expect(found('tickets', toolbox)).toEqual(['desk__list_tickets', 'desk-2__list_tickets']);
    expect(found('mail__send', toolbox)).toEqual(['mail__send']);
    expect(found('constructor', toolbox)).toEqual([]);
  });

  it('answers any text about any spec with its own operations', () => {
    const text = fc.string({ unit: 'binary' });
    const entry = fc.record({ key: text.map((path) => `GET /${path}`), summary: text, description: text });
    const holds = fc.property(fc.array(entry), text, (entries, goal) => {
      expect(entries.map(({ key }) => key)).toEqual(expect.arrayContaining(found(goal, stored(entries))));
      expect(outline(stored(entries)).length).toBeLessThanOrEqual(limits.search.outlineLength);
    });
    fc.assert(holds, { seed: 5, numRuns: 100 });
  });
});

describe('the outline', () => {
  it('names every operation of a small API', () => {
    for (const { key } of desk) expect(outline(index)).toContain(key);
  });

  it.each([
    ['REST', largeRest],
    ['GraphQL', largeGraph],
  ])('leads to every operation of a large %s API in one search', (_, entries) => {
    const large = stored(entries);
    const text = outline(large);
    const parts = text
      .split('\n')
      .slice(1)
      .flatMap((line) => {
        const [prefix, names] = line.split(' + ');
        return names.split(' ').map((name) => prefix + name.replace(/\(\d+\)$/, ''));
      });
    expect(text.length).toBeLessThanOrEqual(limits.search.outlineLength);
    expect(new Set(parts.flatMap((part) => found(part, large)))).toEqual(new Set(entries.map(({ key }) => key)));
  });

  it('lists a tag or a part, and searches within one', () => {
    const comments = ['GET /tickets/{id}/comments', 'POST /tickets/{id}/comments'];
    expect(found('tag:conversation')).toEqual(comments);
    expect(found('/comments')).toEqual(comments);
    expect(found('/teams create a label')[0]).toBe('POST /teams/{team}/labels');
  });
});
