import { randomInt } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { freePort, loopback, requireFreePort } from '../../../cli/serve/ports.ts';

vi.mock('node:crypto', async (original) => {
  const crypto = await original();
  return { ...crypto, randomInt: vi.fn(crypto.randomInt) };
});

test("an embedded server is not given Graft's own port, which the API has yet to listen on", async () => {
  const port = 9879;
  await requireFreePort(loopback, port);
  randomInt.mockReturnValueOnce(port);
  expect(await freePort()).not.toBe(port);
  expect(randomInt).toHaveNthReturnedWith(1, port);
});
