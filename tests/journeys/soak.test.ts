import { expect, inject, test } from 'vitest';
import { soak } from '../bench/soak/soak.ts';

// `npm run soak` runs the long form.
const jobs = Number(process.env.SOAK_JOBS ?? 8);
const seed = process.env.SOAK_SEED ?? '1';

test(
  `among kills and faults, ${jobs} jobs lose no answer, send no write twice and move no copy wrongly`,
  async () => {
    const report = await soak({ jobs, kills: Math.max(4, Math.round(jobs / 5)), seed, gitea: inject('gitea') });
    if (process.env.SOAK_JOBS) console.log(JSON.stringify({ seed, ...report }, null, 2));
    expect(report.checked).toBe(jobs);
  },
  240_000 + jobs * 10_000,
);
