import { readdirSync } from 'node:fs';
import { expect, inject, test } from 'vitest';
import { graftWith, run } from '../support/command.ts';
import { healthOf } from '../support/graft.ts';
import { scratchFolder } from '../support/scratch.ts';

const graft = inject('graft');

test('demo --yes does both jobs beside a running Graft, takes none of its settings, and leaves nothing', async () => {
  const [HOME, TMPDIR] = [scratchFolder(), scratchFolder()];
  const operators = { GRAFT_URL: graft.url, GRAFT_DATA_DIR: graft.dataDir, DATABASE_URL: 'not an address' };
  const { code, out, err } = await graftWith({ PATH: process.env.PATH, HOME, TMPDIR, ...operators })('demo', '--yes');

  expect({ code, err }, out).toEqual({ code: 0, err: '' });
  expect(out).toMatch(/helpdesk__list_tickets.*\n +#1 .*\n +#2 .*\n +→/);
  expect(out.match(/#\d +replied/g)).toHaveLength(2);
  expect(out).toMatch(/kept +Add our runbook.*dropped +Fix a typo.*rewritten +Cap the wait.*pushed graft\/v2\.0\.0/s);

  expect([...readdirSync(HOME), ...readdirSync(TMPDIR)]).toEqual([]);
  expect((await run('ps', ['axww'])).out).not.toContain(TMPDIR);
  expect(await healthOf({ url: /Address +(\S+)/.exec(out)[1] })).toBe(0);
  await expect.poll(() => healthOf(graft)).toBe(200);
}, 240_000);
