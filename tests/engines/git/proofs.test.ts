import { describe, expect, test } from 'vitest';
import { answerQuestion } from '../../../core/git/decisions.ts';
import { outcomes, text, Workshop } from '../../support/workshop.ts';

const FIX = { 'a.txt': text({ 5: 'fixed' }) };

describe('a change that upstream has is dropped', () => {
  test('although it would apply again', async () => {
    const shop = new Workshop();
    const declared = { 'a.txt': text({ 5: 'line 5\nint total;' }) };
    shop.on('fork').commit('Declare total', declared);
    const taken = shop.on('upstream').commit('Add a total', declared);
    shop.commit('Tidy', { 'a.txt': text({ 20: 'line 20\nint total;' }) });
    const result = await shop.carried();
    expect(result.changes).toMatchObject([{ outcome: 'dropped', proof: { kind: 'same_patch', commit: taken } }]);
    expect(result.tree).toBe(shop.id('upstream^{tree}'));
  });

  test.each(['--no-ff', '--ff-only'])('when upstream merged the very commit with %s', async (how) => {
    const shop = new Workshop();
    shop.on('fork').commit('Fix', FIX);
    shop.on('upstream').git('merge', how, 'fork');
    shop.commit('Edit the fix', { 'a.txt': text({ 5: 'fixed better' }) });
    shop.on('fork').commit('Own', { 'own.txt': 'own\n' });
    expect(outcomes(await shop.carried())).toEqual(['Fix: dropped (ancestor)', 'Own: kept']);
  });

  test.each([
    (id) => `(cherry picked from commit ${id})`,
    (id) => `(cherry picked from commit ${id})\n(cherry picked from commit ${'1'.repeat(40)})`,
    (id) => `Origin: upstream, https://example.com/o/r/commit/${id}`,
    (id) => `Applied-Upstream: 2.0, commit:${id.slice(0, 9)}`,
  ])('when its message names a commit of the release (%#)', async (trailer) => {
    const shop = new Workshop();
    const source = shop.commit('Upstream fix', FIX);
    shop.on('fork').commit(`Backport\n\nWhy.\n\n${trailer(source)}\n`, { 'a.txt': text({ 5: 'fixed, old style' }) });
    expect((await shop.carried()).changes).toMatchObject([{ proof: { kind: 'named', commit: source } }]);
  });

  test('when it leaves the tree unchanged', async () => {
    const shop = new Workshop();
    shop.on('fork').commit('Both', { ...FIX, 'new.txt': 'new\n' });
    shop.on('upstream').commit('One', FIX);
    shop.commit('Other', { 'new.txt': 'new\n' });
    expect(outcomes(await shop.carried())).toEqual(['Both: dropped (unchanged)']);
  });

  test('when upstream took it among other edits, then edited it', async () => {
    const shop = new Workshop();
    shop.on('fork').commit('Fix', FIX);
    shop.on('upstream').commit('Several things', { 'a.txt': text({ 5: 'fixed', 25: 'more' }), 'c.txt': 'c\n' });
    shop.commit('Edit', { 'a.txt': text({ 5: 'fixed better', 25: 'more' }) });
    expect(outcomes(await shop.carried())).toEqual(['Fix: dropped (contained)']);
  });

  test.each([false, true])('when upstream squashed it with others (and edited them: %s)', async (edited) => {
    const shop = new Workshop();
    shop.on('fork').commit('Draft', { 'a.txt': text({ 5: 'draft' }) });
    shop.commit('Own', { 'own.txt': 'own\n' });
    shop.commit('Finish', FIX);
    shop.on('upstream').commit('Feature (#1)', FIX);
    if (edited) shop.commit('Edit', { 'a.txt': text({ 5: 'fixed better' }) });
    const result = await shop.carried();
    expect(outcomes(result)).toEqual(['Draft: dropped (squashed)', 'Own: kept', 'Finish: dropped (squashed)']);
  });

  test('when upstream reverted it and then took it again', async () => {
    const shop = new Workshop();
    shop.on('fork').commit('Fix', FIX);
    shop.on('upstream').commit('Fix', FIX);
    shop.git('revert', 'HEAD');
    shop.git('revert', 'HEAD');
    shop.commit('Edit', { 'a.txt': text({ 5: 'fixed better' }) });
    expect(outcomes(await shop.carried())).toEqual(['Fix: dropped (same_patch)']);
  });
});

test('a change and its own revert are both dropped, though the first would conflict', async () => {
  const shop = new Workshop();
  const tried = shop.on('fork').commit('Try', FIX);
  shop.commit('Own', { 'a.txt': text({ 5: 'fixed', 25: 'own' }) });
  shop.git('revert', tried);
  shop.on('upstream').commit('Rework', { 'a.txt': text({ 5: 'reworked' }) });
  const result = await shop.carried();
  expect(outcomes(result)).toEqual(['Try: dropped (own_revert)', 'Own: kept', 'Revert "Try": dropped (own_revert)']);
  expect(shop.read(result, 'a.txt')).toBe(text({ 5: 'reworked', 25: 'own' }));
});

describe('a change is not dropped', () => {
  test("when it reverts one of upstream's commits after the base", async () => {
    const shop = new Workshop();
    shop.on('fork', shop.commit('Unwanted', FIX)).git('revert', 'HEAD');
    shop.on('upstream').commit('Other', { 'c.txt': 'c\n' });
    expect(shop.read(await shop.carried(), 'a.txt')).toBe(text());
  });

  test("when upstream's patch differs in indentation", async () => {
    const shop = new Workshop();
    shop.on('fork').commit('Return early', { 'a.txt': text({ 5: '    return' }) });
    shop.on('upstream').commit('Return', { 'a.txt': text({ 5: '        return' }) });
    expect(await shop.stops()).toMatchObject([{ type: 'conflict', path: 'a.txt' }]);
  });

  test('when upstream made the same patch at another place that looks the same', async () => {
    const block = (middle = '') => `1\n2\n3\n4\n${middle}5\n6\n7\n8\n`;
    const shop = new Workshop({ 'a.txt': `first\n${block()}second\n${block()}` });
    shop.on('fork').commit('Guard the first', { 'a.txt': `first\n${block('guard\n')}second\n${block()}` });
    shop.on('upstream').commit('Guard the second', { 'a.txt': `first\n${block()}second\n${block('guard\n')}` });
    expect(await shop.stops()).toMatchObject([{ type: 'question', kind: 'similar' }]);
  });

  test('when it names a commit that the release lacks', async () => {
    const shop = new Workshop();
    const unreleased = shop.on('next', 'v1').commit('Later fix', FIX);
    shop.on('fork').git('cherry-pick', '-x', unreleased);
    shop.on('upstream').commit('Other', { 'c.txt': 'c\n' });
    expect(outcomes(await shop.carried())).toEqual(['Later fix: kept']);
  });

  test('when it restores what upstream had reverted before the base', async () => {
    const shop = new Workshop();
    const old = shop.commit('Fix', FIX);
    shop.git('revert', 'HEAD');
    shop.on('fork', 'upstream').git('cherry-pick', '-x', old);
    const base = shop.id('upstream');
    shop.on('upstream').commit('Other', { 'c.txt': 'c\n' });
    expect(outcomes(await shop.carried({ base }))).toEqual(['Fix: kept']);
  });

  test('when it puts back what an earlier change took out', async () => {
    const shop = new Workshop();
    shop.on('fork').commit('Fix', FIX);
    shop.commit('Rework', { 'a.txt': text(), 'own.txt': 'own\n' });
    shop.commit('Fix again', FIX);
    shop.on('upstream').commit('Upstream fix', FIX);
    expect(shop.read(await shop.carried(), 'a.txt')).toBe(FIX['a.txt']);
  });
});

describe('it asks whether to carry a change', () => {
  const reverts = {
    'git revert': (shop) => shop.git('revert', 'HEAD'),
    'a commit that does not say so': (shop) => shop.commit('Simplify', { 'a.txt': text(), 'c.txt': 'c\n' }),
    'a merge that discards it': (shop) => {
      shop.git('branch', 'topic');
      shop.on('upstream', 'v1').git('merge', '-s', 'ours', '--no-ff', 'topic');
    },
  };

  test.each(Object.keys(reverts))('that upstream took, then undid by %s', async (how) => {
    const shop = new Workshop();
    shop.on('fork').commit('Fix', FIX);
    shop.on('upstream').commit('Their fix', FIX);
    reverts[how](shop);
    const [question] = await shop.stops();
    expect(question).toMatchObject({ kind: 'reverted', options: [{ id: 'keep' }, { id: 'drop' }] });
    const kept = await shop.carried({ decisions: [answerQuestion(question, 'keep')] });
    expect([outcomes(kept), shop.read(kept, 'a.txt')]).toEqual([['Fix: kept'], FIX['a.txt']]);
    const dropped = await shop.carried({ decisions: [answerQuestion(question, ' Drop ')] });
    expect([outcomes(dropped), shop.read(dropped, 'a.txt')]).toEqual([['Fix: dropped (decided)'], text()]);
    expect(() => answerQuestion(question, 'ours')).toThrow('Answer "keep" or "drop"');
  });

  test('that upstream merged, then reverted', async () => {
    const shop = new Workshop();
    shop.on('fork').commit('Fix', FIX);
    shop.on('upstream').merge('fork');
    shop.git('revert', '-m1', 'HEAD');
    expect(await shop.stops()).toMatchObject([{ kind: 'reverted' }]);
  });

  test('when only the subject matches', async () => {
    const shop = new Workshop();
    shop.on('fork').commit('Fix the parser', FIX);
    shop.on('upstream').commit('Fix the parser', { 'b.txt': 'parser\n' });
    expect(await shop.stops()).toMatchObject([{ kind: 'similar', text: expect.stringContaining('same subject') }]);
  });

  test('when the release has only one of the commits squashed into it', async () => {
    const shop = new Workshop();
    const one = shop.commit('One', FIX);
    const message = `Backports\n\nOne\n(cherry picked from commit ${one})\n\nTwo\n(cherry picked from commit ${'2'.repeat(40)})\n`;
    shop.on('fork').commit(message, { ...FIX, 'two.txt': 'two\n' });
    expect(await shop.stops()).toMatchObject([{ kind: 'similar' }]);
  });

  test("when a backport was squashed with the copy's own work", async () => {
    const shop = new Workshop();
    const message = `Fixes (#7)\n\n* One\n\n(cherry picked from commit ${shop.commit('One', FIX)})\n\n* Our own\n`;
    shop.on('fork').commit(message, { ...FIX, 'own.txt': 'own\n' });
    expect(await shop.stops()).toMatchObject([{ kind: 'similar' }]);
  });

  test('when Applied-Upstream names a version, and again at each release', async () => {
    const shop = new Workshop();
    shop.on('fork').commit('Fix\n\nApplied-Upstream: 3.0\n', FIX);
    shop.on('upstream').commit('Other', { 'c.txt': 'c\n' });
    const [question] = await shop.stops();
    const decisions = [answerQuestion(question, 'keep')];
    await shop.carried({ decisions });
    shop.commit('More', { 'd.txt': 'd\n' });
    expect(await shop.stops({ decisions })).toMatchObject([{ kind: 'applied_upstream' }]);
  });
});
