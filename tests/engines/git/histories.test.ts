import { describe, expect, test } from 'vitest';
import { listChanges } from '../../../core/git/changes.ts';
import { resolveConflict } from '../../../core/git/decisions.ts';
import { Repository } from '../../../core/git/repository.ts';
import { outcomes, text, Workshop } from '../../support/workshop.ts';

const release = (shop, files = { 'next.txt': 'next\n' }) => shop.on('upstream').commit('Next', files);

describe('merges in the copy', () => {
  test('an edit made inside one is a change too', async () => {
    const shop = new Workshop();
    shop.on('topic', 'v1').commit('Topic', { 'topic.txt': 'topic\n' });
    shop.on('fork').commit('Own', { 'own.txt': 'own\n' });
    const merge = shop.merge('topic', { 'b.txt': text({ 9: 'slipped in' }, 'b') });
    release(shop);
    const result = await shop.carried();
    expect(outcomes(result)).toEqual(['Own: kept', 'Topic: kept', 'Merge topic: kept']);
    expect(result.changes[2]).toMatchObject({ commit: merge, merge: true });
    expect(shop.git('diff', '--name-only', 'fork', result.commit)).toBe('next.txt');
  });

  test("upstream's commits are not changes, and conflict fixes survive", async () => {
    const shop = new Workshop();
    shop.on('fork').commit('Tune', { 'a.txt': text({ 5: 'ours' }) });
    shop.commit('Own', { 'own.txt': 'own\n' });
    shop.commit('Tune more', { 'a.txt': text({ 5: 'ours', 15: 'more' }) });
    shop.on('upstream').commit('Theirs', { 'a.txt': text({ 5: 'theirs' }) });
    shop.on('fork').merge('upstream', { 'a.txt': text({ 5: 'both', 15: 'more' }) });
    shop.commit('After', { 'after.txt': 'after\n' });
    const merged = shop.id('upstream');
    release(shop, { 'a.txt': text({ 5: 'theirs', 25: 'next' }) });
    for (const base of ['v1', merged]) {
      const result = await shop.carried({ base });
      expect(outcomes(result)).toEqual(['Own: kept', 'Tune: kept', 'Tune more: kept', 'After: kept']);
      expect(result.changes.map(({ group }) => group !== undefined)).toEqual([false, true, true, false]);
      expect(shop.read(result, 'a.txt')).toBe(text({ 5: 'both', 15: 'more', 25: 'next' }));
      expect(shop.git('log', '-1', '--format=%B', result.changes[1].carried)).toContain('> Tune more');
    }
  });

  test('an edit inside a merge of upstream is put down to that merge', async () => {
    const shop = new Workshop();
    shop.on('fork').commit('Own', { 'own.txt': 'own\n' });
    shop.on('upstream').commit('One', { 'one.txt': 'one\n' });
    shop.on('fork').merge('upstream', { 'one.txt': 'adapted\n' }, 'Merge and adapt');
    shop.on('upstream').commit('Two', { 'two.txt': 'two\n' });
    shop.on('fork').merge('upstream');
    release(shop);
    expect(outcomes(await shop.carried())).toEqual(['Own: kept', 'Merge and adapt: kept']);
  });

  test('upstream work that it merged and the release lacks is carried', async () => {
    const shop = new Workshop();
    shop.on('next', 'v1').commit('Unreleased', { 'future.txt': 'future\n' });
    shop.on('fork').merge('next');
    release(shop);
    expect(outcomes(await shop.carried())).toEqual(['Unreleased: kept']);
  });

  test('it may stand on two lines of upstream at once', async () => {
    const shop = new Workshop();
    const base = shop.on('maintenance', 'v1').commit('Patch', { 'patch.txt': 'patch\n' });
    shop.on('fork', base).commit('Own', { 'own.txt': 'own\n' });
    shop.on('upstream').commit('Main', { 'main.txt': 'main\n' });
    shop.on('fork').merge('upstream');
    release(shop);
    const result = await shop.carried({ base });
    expect(outcomes(result)).toEqual(['Own: kept']);
    expect(shop.paths(result)).not.toContain('patch.txt');
  });
});

describe('the base', () => {
  test('need not be an ancestor of the release', async () => {
    const shop = new Workshop();
    const base = shop.on('maintenance', 'v1').commit('Release 1.0.1', { 'a.txt': text({ 1: '1.0.1' }) });
    shop.on('fork', base).commit('Own', { 'own.txt': 'own\n' });
    release(shop, { 'a.txt': text({ 1: '2.0.0' }) });
    expect(outcomes(await shop.carried({ base }))).toEqual(['Own: kept']);
  });

  test('never makes the carry undo upstream, when the branch does not really have it', async () => {
    const shop = new Workshop();
    shop.on('fork').commit('Own', { 'own.txt': 'own\n' });
    const base = shop.on('upstream').commit('Skipped', { 'skipped.txt': 'skipped\n' });
    release(shop);
    expect(shop.git('diff', '--name-only', 'upstream', (await shop.carried({ base })).commit)).toBe('own.txt');
  });

  test.each([
    ['exactly', {}, ['Own: kept']],
    ['with edits', { 'b.txt': null }, ['Import: kept', 'Own: kept']],
  ])('may have been imported %s, with no shared history', async (_, edits, expected) => {
    const shop = new Workshop();
    shop.git('checkout', '-q', '--orphan', 'imported');
    shop.on('fork', shop.commit('Import', edits)).commit('Own', { 'own.txt': 'own\n' });
    release(shop, { 'a.txt': text({ 1: 'next' }) });
    const result = await shop.carried();
    expect(outcomes(result)).toEqual(expected);
    expect(shop.git('diff', '--name-only', 'fork', result.commit)).toBe('a.txt');
  });

  test("may lie below upstream's commits that the copy was branched after", async () => {
    const shop = new Workshop();
    shop.commit('Untagged', { 'c.txt': 'c\n' }, '--author=Upstream <upstream@example.com>');
    shop.on('fork', 'upstream').commit('Own', { 'own.txt': 'own\n' });
    release(shop);
    expect(outcomes(await shop.carried())).toEqual(['Own: kept']);
  });
});

describe('what git would merge', () => {
  test('a renamed file and a renamed folder are followed', async () => {
    const shop = new Workshop({ 'a.txt': text(), 'lib/b.txt': text({}, 'b') });
    shop.on('fork').commit('Own', { 'a.txt': text({ 5: 'own' }), 'lib/new.txt': 'new\n' });
    release(shop, { 'a.txt': null, 'z.txt': text(), lib: null, 'src/b.txt': text({}, 'b') });
    const result = await shop.carried();
    expect(shop.paths(result)).toEqual(['src/b.txt', 'src/new.txt', 'z.txt']);
    expect(shop.read(result, 'z.txt')).toBe(text({ 5: 'own' }));
  });

  test.each(['upstream', 'fork'])('-merge and merge=union hold when %s sets them', async (side) => {
    const shop = new Workshop({ 'a.txt': text(), 'docs/news': 'old\n' });
    shop
      .on(side)
      .commit('Attributes', { '.gitattributes': 'a.txt -merge\n', 'docs/.gitattributes': 'news merge=union\n' });
    shop.on('fork').commit('Own', { 'a.txt': text({ 5: 'own' }), 'docs/news': 'ours\nold\n' });
    release(shop, { 'a.txt': text({ 25: 'next' }), 'docs/news': 'theirs\nold\n' });
    const stops = await shop.stops();
    expect(stops).toMatchObject([{ type: 'conflict', path: 'a.txt' }]);
    const result = await shop.carried({ decisions: [resolveConflict(stops[0], { content: 'settled\n' })] });
    expect(shop.read(result, 'docs/news')).toBe('theirs\nours\nold\n');
  });

  test('files, modes, names, authors, dates and messages are kept byte for byte', async () => {
    const shop = new Workshop();
    const files = {
      'crlf.txt': '\ufeffone\r\ntwo',
      'latin.txt': Buffer.from('caf\xe9', 'latin1'),
      'run.sh': { executable: 'true\n' },
    };
    shop
      .on('fork')
      .commit('Files\r\n\r\n# not a comment  \n\n\n', { ...files, '-odd "name"\t\n☃': 'odd', link: { link: 'a.txt' } });
    shop.bytes(['update-index', '--index-info'], Buffer.from(`100644 ${shop.id('HEAD:run.sh')}\tcaf\xe9\n`, 'latin1'));
    shop.git('config', 'i18n.commitEncoding', 'ISO-8859-1');
    shop.commit(Buffer.from('Caf\xe9', 'latin1'), {}, '--date=1000000000 -0930');
    shop.git('reset', '-q', '--hard');
    release(shop);
    const result = await shop.carried();
    expect(shop.git('diff', '--name-only', 'fork', result.commit)).toBe('next.txt');
    expect(result.changes.map(({ subject }) => subject)).toEqual(['Files', 'Café']);
    const raw = (id) =>
      shop
        .bytes(['cat-file', 'commit', id])
        .toString('latin1')
        .replace(/^(tree|parent|committer) .*\n/gm, '');
    for (const { commit, carried } of result.changes) expect(raw(carried)).toBe(raw(commit));
    shop.git('fsck', '--strict', '--no-dangling', result.commit);
  });
});

test('a plain checkout lists its changes with their reasons', async () => {
  const shop = new Workshop();
  shop
    .on('fork')
    .commit('Cap retries\n\nThe API bans bursts.\n\nForwarded: no\nSigned-off-by: A <a@example.com>\n', { c: 'c' });
  shop.commit('No reason', { d: 'd' });
  expect(
    await listChanges(new Repository({ cwd: shop.dir }), { base: shop.id('v1'), tip: shop.id('fork') }),
  ).toMatchObject([
    {
      author: 'Author <author@example.com>',
      reason: { subject: 'Cap retries', why: 'The API bans bursts.', forwarded: 'no' },
    },
    { subject: 'No reason', reason: { why: '' } },
  ]);
});
