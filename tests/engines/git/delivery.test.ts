import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listChanges } from '../../../core/git/changes.ts';
import { checkout } from '../../../core/git/checkout.ts';
import { resolveConflict } from '../../../core/git/decisions.ts';
import { findLanding } from '../../../core/git/landing.ts';
import { gitEnvironment } from '../../support/git-server.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { outcomes, text, Workshop } from '../../support/workshop.ts';

/** A carry onto v2 with a change that is kept, one that is dropped on request and one that is rewritten. */
async function delivered() {
  const shop = new Workshop();
  shop.on('fork').commit('Kept\n\nA reason.\n', { 'own.txt': text({}, 'own') });
  shop.commit('Unwanted', { 'b.txt': text({ 5: 'ours' }, 'b'), 'unwanted.txt': 'unwanted\n' });
  shop.commit('Rewritten', { 'a.txt': text({ 5: 'ours' }) });
  shop.on('upstream').commit('One', { 'a.txt': text({ 5: 'theirs' }) });
  shop.git('tag', 'v2', shop.commit('Two', { 'b.txt': text({ 5: 'theirs' }, 'b') }));
  const [unwanted, rewritten] = await shop.stops();
  const decisions = [resolveConflict(unwanted, { drop: true }), resolveConflict(rewritten, { hunks: ['both'] })];
  const result = await shop.carried({ decisions });
  return { shop, result, delivery: { tip: shop.id('fork'), commit: result.commit } };
}

/** A forge may quote the message of every commit that it merges. */
const quoting = (shop, head) => `Move (#1)\n\n${shop.git('log', '--reverse', '--format=* %B', `fork..${head}`)}\n`;

/** What forges do for each button. */
const styles = {
  'fast-forward': (shop, head) => shop.on('fork').git('merge', '--ff', head),
  merge: (shop, head) => shop.on('fork').git('merge', '--no-ff', '-m', quoting(shop, head), head),
  squash: (shop, head) => {
    shop.on('fork').git('merge', '--squash', head);
    shop.commit(quoting(shop, head));
  },
  rebase: (shop, head) => {
    shop.git('rebase', 'fork', head);
    shop.on('fork', 'HEAD');
  },
};

const landingIn = async (shop, delivery, more = {}) =>
  findLanding(await shop.cache(), { tip: shop.id('fork'), delivered: delivery, ...more });

test("a carry fast-forwards the branch: the old release's tree, the new one's, then the changes", async () => {
  const { shop, result } = await delivered();
  const { start, commit } = result;
  expect(shop.git('rev-parse', `${start}~2`, `${start}^^{tree}`, `${start}^2`, `${start}^{tree}`, `${commit}~2`)).toBe(
    shop.git('rev-parse', 'fork', 'v1^{tree}', 'v2', 'v2^{tree}', start),
  );
  expect(shop.git('log', '-1', '--format=%(trailers:key=Graft-Release,valueonly)', start)).toBe('v2');
  expect(shop.id(`${commit}^{tree}`)).toBe(result.tree);
});

describe.each(Object.keys(styles))('after a %s', (style) => {
  test.each([false, true])('the next releases see each change once (pushed to meanwhile: %s)', async (pushed) => {
    const { shop, result, delivery } = await delivered();
    const expected = ['Kept: kept', 'Rewritten: kept'];
    if (pushed) {
      shop.on('fork').commit('Meanwhile', { 'meanwhile.txt': 'meanwhile\n' });
      expected.push('Meanwhile: kept');
    }
    expect(await landingIn(shop, delivery)).toBeUndefined();
    styles[style](shop, result.commit);
    shop.commit('After', { 'own.txt': text({ 5: 'after' }, 'own') });
    expected.push('After: kept');
    let landing = await landingIn(shop, delivery);
    expect(landing).toMatchObject({ sameTree: !pushed, commit: shop.id('fork^') });
    const listed = await listChanges(await shop.cache(), { base: shop.id('v2'), tip: shop.id('fork'), landing });
    expect(listed.map(({ subject }) => `${subject}: kept`).sort()).toEqual(expected.toSorted());

    for (const [base, name] of [
      ['v2', 'v3'],
      ['v3', 'v4'],
    ]) {
      shop.git('tag', name, shop.on('upstream').commit(name, { 'b.txt': text({ 5: name }, 'b') }));
      const next = await shop.carried({ base, name, landing });
      expect(outcomes(next)).toEqual(expected);
      expect(next.changes[0].reason.why).toBe('A reason.');
      expect(shop.git('diff', '--name-only', 'fork', next.commit)).toBe('b.txt');
      expect(shop.paths(next)).not.toContain('unwanted.txt');
      const tip = shop.id('fork');
      styles[style === 'squash' && name === 'v3' ? 'rebase' : style](shop, next.commit);
      landing = await landingIn(shop, { tip, commit: next.commit });
      expect(landing).toMatchObject({ sameTree: true });
    }
  });
});

test('an edit made to a pull request before its squash is carried, and reported as a difference', async () => {
  const { shop, result, delivery } = await delivered();
  styles.squash(shop, shop.on('review', result.commit).commit('Review', { 'review.txt': 'review\n' }));
  const landing = await landingIn(shop, delivery, { mergeCommit: shop.id('fork') });
  expect(landing.sameTree).toBe(false);
  shop.on('upstream').commit('Three', { 'c.txt': 'c\n' });
  const next = await shop.carried({ base: 'v2', landing });
  expect(outcomes(next)).toEqual(['Kept: kept', 'Rewritten: kept', 'Move (#1): kept']);
  expect(shop.git('diff', '--name-only', 'fork', next.commit)).toBe('c.txt');
});

test('a commit added to a pull request before its merge is a change of its own', async () => {
  const { shop, result, delivery } = await delivered();
  styles.merge(shop, shop.on('review', result.commit).commit('Review', { 'review.txt': 'review\n' }));
  shop.on('upstream').commit('Three', { 'c.txt': 'c\n' });
  const next = await shop.carried({ base: 'v2', landing: await landingIn(shop, delivery) });
  expect(outcomes(next)).toEqual(['Kept: kept', 'Rewritten: kept', 'Review: kept']);
});

test('a branch that was rebased by hand has not taken the pull request, even with the same files', async () => {
  const { shop, result, delivery } = await delivered();
  shop.on('fork', 'v2').git('cherry-pick', `${result.start}..${result.commit}`);
  expect(await landingIn(shop, delivery)).toBeUndefined();
});

test('a branch that was reset to before a landing is carried as it is', async () => {
  const { shop, result, delivery } = await delivered();
  styles.squash(shop, result.commit);
  const landing = await landingIn(shop, delivery);
  shop.on('fork', delivery.tip);
  shop.on('upstream').commit('Three', { 'c.txt': 'c\n' });
  expect(outcomes(await shop.carry({ base: 'v2', landing }))).toEqual([
    'Kept: kept',
    'Unwanted: stuck',
    'Rewritten: stuck',
  ]);
});

test.each(['merge', 'rebase'])('after a %s, the changes are clear even with no record of the carry', async (style) => {
  const { shop, result } = await delivered();
  styles[style](shop, result.commit);
  const changes = await listChanges(await shop.cache(), { base: shop.id('v2'), tip: shop.id('fork') });
  expect(changes.map(({ subject }) => subject)).toEqual(['Kept', 'Rewritten']);
});

test('after a rebase that is not on record, dropped changes stay dropped', async () => {
  const { shop, result } = await delivered();
  styles.rebase(shop, result.commit);
  shop.on('upstream').commit('Three', { 'c.txt': 'c\n' });
  const copied = ['One: dropped (same_patch)', 'Two: dropped (same_patch)'];
  expect(outcomes(await shop.carried())).toEqual([...copied, 'Kept: kept', 'Rewritten: kept']);
});

test("a checkout stands alone, with the release's tag", async () => {
  const { shop, result, delivery } = await delivered();
  const cases = [
    [result.commit, 'v2', /^v2-\d+-g/],
    [delivery.tip, 'v1', /^v1-3-g/],
    [shop.id('v2'), 'v2', /^v2$/],
    [result.commit, undefined, /^[0-9a-f]+$/],
  ].map(([commit, name, described]) => ({
    commit,
    release: name && { name, commit: shop.id(name) },
    into: scratchFolder(),
    described,
  }));
  for (const each of cases) await checkout(await shop.cache(), each);
  rmSync(shop.root, { recursive: true });
  for (const { commit, into, described } of cases) {
    const git = (...args) => execFileSync('git', args, { cwd: into, env: gitEnvironment }).toString().trim();
    expect([git('rev-parse', 'HEAD'), git('status', '--porcelain'), git('fsck', '--no-dangling')]).toEqual([
      commit,
      '',
      '',
    ]);
    expect(git('describe', '--always')).toMatch(described);
  }
  expect(readFileSync(join(cases[0].into, 'a.txt'), 'utf8')).toBe(text({ 5: 'both' }));
});
