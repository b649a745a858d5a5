import { createSchema, createYoga } from 'graphql-yoga';
import type { Handler } from './vendor.ts';

export const librarySchema = `
  enum Genre { FICTION HISTORY }
  type Author { id: ID!, name: String!, born: Int, books: [Book!]! }
  type Book { id: ID!, title: String!, genre: Genre, author: Author!, excerpt(page: Int!): String, price: Float }
  type PageInfo { hasNextPage: Boolean!, endCursor: String }
  type BookConnection { nodes: [Book!]!, pageInfo: PageInfo! }
  type AddBookPayload { book: Book }
  union Found = Book | Author
  input BookFilter { genre: Genre, or: [BookFilter!] }
  input NewBook { title: String!, genre: Genre }
  type Query {
    "List the books of the library."
    books(first: Int = 10, after: String, filter: BookFilter): BookConnection!
    "Get one book by its id."
    book(id: ID!): Book
    search(text: String!): [Found!]!
    count: Int!
  }
  type Mutation {
    "Add a book to the library."
    addBook(input: NewBook!): AddBookPayload!
  }`;

/** A real GraphQL server, as a route of a loopback vendor. */
export function library() {
  const author = { id: 'a1', name: 'Ursula', born: 1929 };
  const books = ['Earthsea', 'The Dispossessed'].map((title, at) => ({
    id: `${at + 1}`,
    title,
    genre: 'FICTION',
    author,
  }));
  const resolvers = {
    Found: { __resolveType: (found) => (found.title ? 'Book' : 'Author') },
    Book: { excerpt: () => Promise.reject(new Error('No excerpts today')) },
    Query: {
      books(_root, { first, after }) {
        const nodes = books.slice(Number(after ?? 0)).slice(0, first);
        return { nodes, pageInfo: { hasNextPage: nodes.at(-1) !== books.at(-1), endCursor: nodes.at(-1)?.id } };
      },
      book: (_root, { id }) => books.find((book) => book.id === id) ?? Promise.reject(new Error(`No book ${id}`)),
      search: () => [books[0], author],
      count: () => books.length,
    },
    Mutation: {
      addBook: (_root, { input }) => ({ book: books[books.push({ id: `${books.length + 1}`, author, ...input }) - 1] }),
    },
  };
  const schema = createSchema({ typeDefs: librarySchema, resolvers });
  const yoga = createYoga({ schema, graphqlEndpoint: '*', maskedErrors: false, logging: false });
  const handler: Handler = async ({ method, url, headers, text }, response) => {
    const reply = await yoga.fetch(`http://library${url}`, { method, headers, body: text || undefined });
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  };
  return { books, handler };
}
