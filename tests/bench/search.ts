// How often search finds the operation for a goal, and how fast: node tests/bench/search.ts GOALS SPECS [--misses]
// GOALS is JSON: {sets: [{api, spec: {package, file}, goals: [{goal, accept: [key]}]}]}; an empty `accept` is impossible.
// A set's spec is SPECS/node_modules/<package>/<file>, or SPECS/<api>.json when it names no package.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { buildIndex, outline, search } from '../../core/specs/search/search.ts';
import { readSpec } from '../support/specs.ts';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { misses: { type: 'boolean' } } });
const [goalsFile, specs] = positionals;
if (!goalsFile || !specs) throw new Error('Give a goals file and a folder of specs.');

function timed(work) {
  const start = performance.now();
  return [work(), performance.now() - start];
}

function figuresOf(results) {
  const possible = results.filter(({ accept }) => accept.length > 0);
  const picked = results.filter(({ clear }) => clear);
  const share = (of, test) => `${((100 * of.filter(test).length) / (of.length || 1)).toFixed(1)}%`;
  return {
    goals: results.length,
    first: share(possible, ({ place }) => place === 0),
    'in ten': share(possible, ({ place }) => place >= 0),
    alone: share(results, ({ clear }) => clear),
    'alone, right': `${picked.filter(({ place }) => place === 0).length}/${picked.length}`,
    'alone, impossible': picked.filter(({ accept }) => accept.length === 0).length,
    'search ms': Number(
      results
        .map(({ ms }) => ms)
        .sort((a, b) => a - b)
        [results.length >> 1].toFixed(1),
    ),
  };
}

const table = {};
const all = [];
for (const { api, spec, goals } of JSON.parse(readFileSync(goalsFile, 'utf8')).sets) {
  const file = spec.package
    ? join(specs, 'node_modules', spec.package.replace(/@[^@/]+$/, ''), spec.file)
    : join(specs, `${api}.json`);
  const context = { vendor: api, baseUrl: 'https://vendor.example', text: readFileSync(file, 'utf8') };
  const { entries } = await readSpec(context, () => Promise.reject(new Error('The benchmark reads files only.')));
  const [index, buildMs] = timed(() => buildIndex(entries));
  const results = goals.map(({ goal, accept }) => {
    const [{ candidates, clear }, ms] = timed(() => search(index, goal));
    const place = candidates.findIndex(({ operation }) => accept.includes(operation));
    const missed = clear ? place !== 0 : accept.length > 0 && place < 0;
    if (values.misses && missed) console.log(`${api}: ${goal} → ${candidates[0]?.operation}${clear ? ' (alone)' : ''}`);
    return { accept, clear, place, ms };
  });
  all.push(...results);
  table[api] = { ...figuresOf(results), 'build ms': Math.round(buildMs), outline: outline(index).length };
}
console.table({ ...table, all: figuresOf(all) });
