import { limits, second } from '../../../proto/limits.ts';

const { requests, computeMs, runMs } = limits.sandbox;

/** What an agent or a model is told before it writes a module. */
export const contract = `A module is one TypeScript file:

export const name = 'list_items';
export const description = 'What it does and what it returns.';
export const inputSchema = { type: 'object', properties: { state: { type: 'string' } }, required: ['state'] };
export const example = { state: 'open' }; // real input, for the proof
export default async function (input) {
  const response = await fetch('/items?' + new URLSearchParams({ state: input.state }));
  if (!response.ok) throw new Error(response.status + ' ' + (await response.text()));
  return (await response.json()).map(({ id, title }) => ({ id, title }));
}

- fetch takes a path below the base URL, or a full URL on the connection's hosts. Graft adds the credential.
- No imports, Node, DOM or Intl. There are URL, URLSearchParams, Headers, FormData, TextEncoder, TextDecoder, atob, btoa, setTimeout, crypto.randomUUID and console.
- Return JSON, and only what the goal needs. Throw on a failure. Integers past 2^53 arrive as BigInt.
- Use GET wherever the API allows: other methods count as writes, which a person must approve.
- The proof runs it on the example. Reads are sent; the first write is shown, not sent. A tool whose proof only read can never write.
- One run may make ${requests} requests, compute for ${computeMs / second} s and last ${runMs / second} s.`;
