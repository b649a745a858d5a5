import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { Journal } from '../../../core/calls/sandbox/journal.ts';
import { Sandbox } from '../../../core/calls/sandbox/sandbox.ts';

const sandbox = new Sandbox();
afterAll(() => sandbox.close());

const WAITING = new Error('waiting');
const classify = ({ method }) => ({ effect: method === 'GET' ? 'read' : 'write', identity: method });

/** Runs a module until it ends, approving one exact request each time that it stops. A read tells how much was written. */
async function runApprovingEach(source: string, whileWaiting = (_written: string[]) => {}) {
  const written: string[] = [];
  let [saved, asked, approved] = [];
  const send = async ({ method, url, body }) => {
    if (method !== 'GET') {
      asked = `${url.pathname} ${body}`;
      if (asked !== approved) throw WAITING;
      approved = undefined;
      written.push(asked);
    }
    return { status: 200, headers: {}, body: Buffer.from(String(written.length)) };
  };
  for (let stops = 0; stops < 20; stops++) {
    const journal = new Journal(saved);
    const { seed, now } = journal;
    const fetch = journal.fetchThrough({ classify, send });
    try {
      await sandbox.run({ owner: 'ann', source, baseUrl: 'https://vendor.example', seed, now, fetch });
      return { written, stops, journal };
    } catch (error) {
      if (error !== WAITING) throw error;
    }
    [saved, approved] = [journal.save(), asked];
    whileWaiting(written);
  }
  throw new Error('It never ended.');
}

const post = (path: string, body: string) => `fetch('${path}', { method: 'POST', body: String(${body}) })`;

test('however a module mixes reads and writes, each write asks once and leaves once', async () => {
  const step = fc.constantFrom(
    `seen = await (await fetch('/count')).text()`,
    `await ${post('/same', '1')}`,
    `await ${post('/next', 'seen')}`,
    `await ${post('/stamped', '[Date.now(), Math.random(), crypto.randomUUID()]')}`,
    `await Promise.all([${post('/a', 'seen')}, fetch('/count'), ${post('/b', 'seen')}])`,
    `try { await ${post('/caught', '1')} } catch {}`,
  );
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 6 }), async (steps) => {
      const source = ['let seen', ...steps].join(';\n');
      const writes = source.split('POST').length - 1;
      const { written, stops, journal } = await runApprovingEach(source);
      expect([written.length, stops, journal.writes.length]).toEqual([writes, writes, writes]);
    }),
    { seed: 5, numRuns: 60 },
  );
});

test('a write that waited is built from what is true now, and asks again if that changed', async () => {
  const source = `await ${post('/set', "await (await fetch('/count')).text()")}`;
  const { written, stops } = await runApprovingEach(source, (all) => all.length === 0 && all.push('by another'));
  expect([written, stops]).toEqual([['by another', '/set 1'], 2]);
});

test('a resumed run that strays from its earlier writes is stopped before it writes', async () => {
  const line = { classify, send: async () => ({ status: 201, headers: {}, body: Buffer.alloc(0) }) };
  const write = (body: string) => ({ method: 'POST', url: new URL('https://vendor.example/a'), headers: {}, body });
  const first = new Journal();
  await first.fetchThrough(line)(write('1'));
  await expect(new Journal(first.save()).fetchThrough(line)(write('2'))).rejects.toThrow('POST /a (201)');
});
