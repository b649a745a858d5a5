import { expect, onTestFinished, test } from 'vitest';
import { library, librarySchema } from '../../support/graphql-vendor.ts';
import { startRig } from './rig.ts';

const { server, connect } = await startRig();
const { books, handler } = library();
server.routes['/graphql'] = handler;
server.routes['/query'] = handler;
const { tool, tools, operations } = await connect({});

test('introspection gives a reading tool for each query and a writing one for each mutation', () => {
  expect(tools.map(({ name, effect }) => `${name} ${effect}`)).toEqual([
    'books read',
    'book read',
    'search read',
    'count read',
    'add_book write',
  ]);
});

test('the endpoint is found when it is the base URL or the spec URL, and SDL gives the same tools', async () => {
  expect((await connect({}, { baseUrl: `${server.url}/graphql` })).operations).toEqual(operations);
  expect((await connect({ text: librarySchema })).operations).toEqual(operations);
  // Of two endpoints, the search takes the other if this one is slow.
  delete server.routes['/graphql'];
  onTestFinished(() => void Object.assign(server.routes, { '/graphql': handler }));
  for (const spec of [await connect({ specUrl: '/query' }), await connect({}, { baseUrl: `${server.url}/query` })]) {
    expect(await spec.tool('query count').sends()).toMatchObject({ path: '/query' });
  }
});

test('the default selection is bounded, and the agent can replace it', async () => {
  expect(tool('query books').plan.selection.fields).toBe(
    'nodes { id title genre price author { id name } } pageInfo { hasNextPage endCursor }',
  );
  const filter = { or: [{ or: [{ genre: 'FICTION' }] }] };
  expect((await tool('query books').call({ first: 1, filter })).data.books.nodes).toMatchObject([
    { title: 'Earthsea' },
  ]);
  expect((await tool('query search').call({ text: 'u' })).data.search).toMatchObject([
    { title: 'Earthsea' },
    { name: 'Ursula' },
  ]);
  expect(await tool('query book').call({ id: 1, select: 'author { born }' })).toEqual({
    data: { book: { author: { born: 1929 } } },
  });
});

test('a selection cannot carry another operation', () => {
  for (const select of [
    'id } } mutation { addBook(input: {title: "x"}) { book { id }',
    'id } other: count { id',
    '{ id } { id }',
    'id {',
  ]) {
    expect(() => tool('query book').build({ id: '1', select })).toThrow(/select (is not|must be one)/);
  }
});

test('arguments travel as variables', async () => {
  const title = '") { id } #';
  const { data } = await tool('mutation addBook').call({ input: { title } });
  expect(data.addBook.book.title).toBe(title);
  expect(books.at(-1).title).toBe(title);
  expect(() => tool('mutation addBook').build({ input: { genre: 'POETRY' } })).toThrow(
    /input.title is required; input.genre must be one of/,
  );
});

test('errors with no data are a failure, and errors beside data are passed on', async () => {
  await expect(tool('query book').call({ id: '9' })).rejects.toMatchObject({
    code: 'vendor_error',
    message: expect.stringContaining('No book 9'),
  });
  expect(await tool('query book').call({ id: '1', select: 'id excerpt(page: 1)' })).toEqual({
    data: { book: { id: '1', excerpt: null } },
    errors: ['No excerpts today'],
  });
});
