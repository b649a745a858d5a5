import { describe, expect, test } from 'vitest';
import { fixableFiles } from '../../../core/git/amend.ts';
import { answerQuestion, resolveConflict, viewConflict } from '../../../core/git/decisions.ts';
import { outcomes, text, Workshop } from '../../support/workshop.ts';

/** A copy with one change, and a release, that each commit these files. */
async function clash(before, changed, release) {
  const shop = new Workshop({ 'keep.txt': 'keep\n', ...before });
  shop.on('fork').commit('Change', changed);
  shop.on('upstream').commit('Release', release);
  const stops = await shop.stops();
  const resolved = (resolution) => shop.carried({ decisions: [resolveConflict(stops[0], resolution)] });
  return { shop, stops, conflict: stops[0], resolved };
}
const clashIn = (path, ...versions) =>
  clash(...(versions.map((content) => ({ [path]: content })) as [object, object, object]));
const simple = () => clashIn('a.txt', text(), text({ 5: 'ours' }), text({ 5: 'theirs' }));

describe('a conflict', () => {
  test('shows three versions, and a resolution rewrites the change', async () => {
    const { shop, conflict, resolved } = await simple();
    expect(viewConflict(conflict)).toMatchObject({
      before: text(),
      changed: text({ 5: 'ours' }),
      release: text({ 5: 'theirs' }),
    });
    const result = await resolved({ content: text({ 5: 'both' }) });
    expect(result).toMatchObject({
      approvals: [],
      changes: [{ outcome: 'rewritten', decisions: [conflict.fingerprint] }],
    });
    expect(shop.read(result, 'a.txt')).toBe(text({ 5: 'both' }));
    expect((await resolved({ content: text({ 5: 'both' }) })).commit).toBe(result.commit);
  });

  test('is reported as a drop when its resolution empties the change, or drops it', async () => {
    const { resolved } = await simple();
    expect(outcomes(await resolved({ content: text({ 5: 'theirs' }) }))).toEqual(['Change: dropped (emptied)']);
    expect(outcomes(await resolved({ drop: true }))).toEqual(['Change: dropped (decided)']);
  });

  test('needs approval to be written to another path', async () => {
    const { resolved } = await simple();
    expect((await resolved({ content: 'moved\n', path: 'b.txt' })).approvals).toMatchObject([{ path: 'b.txt' }]);
  });

  test('refuses markers, paths that leave the repository and unclear answers', async () => {
    const { conflict } = await simple();
    const refusal = (resolution) => expect(() => resolveConflict(conflict, resolution));
    refusal({ content: viewConflict(conflict).merged }).toThrow('Line 5 is a conflict marker');
    refusal({ hunks: ['<<<<<<< HEAD\r\nours'] }).toThrow('conflict marker');
    refusal({ content: btoa('>>>>>>> theirs\n'), encoding: 'base64' }).toThrow('conflict marker');
    refusal({ content: 'not base64!', encoding: 'base64' }).toThrow('not base64');
    refusal({ hunks: ['one', 'two'] }).toThrow('has 1 conflicting hunks, not 2');
    refusal({ content: 'x', delete: true }).toThrow('Send one of');
    refusal({}).toThrow('Send one of');
    refusal({ path: 'b.txt' }).toThrow('Send its content');
    for (const path of ['../x', '/etc/x', '.git/config', 'a/.GIT/x', 'a//b', '', 'a\0b', '.g\u200cit/x']) {
      refusal({ content: 'x', path }).toThrow('not a path inside');
    }
  });

  test('can be answered by its hunks, in a file that has lines like markers', async () => {
    const file = (edits) => text({ 1: '<<<<<<< release', 2: '=======', ...edits });
    const { shop, conflict, resolved } = await clashIn(
      'a.c',
      file({}),
      file({ 8: 'o1', 15: 'own', 25: 'o2' }),
      file({ 8: 't1', 25: 't2' }),
    );
    const { hunks, merged } = viewConflict(conflict);
    expect(hunks).toMatchObject([{ before: 'line 8\n', changed: 'o1\n', release: 't1\n' }, { changed: 'o2\n' }]);
    expect(merged.split('\n')[hunks[1].line - 1]).toBe('<<<<<<<< release');
    expect(shop.read(await resolved({ hunks: ['one', 'two\n'] }), 'a.c')).toBe(
      file({ 8: 'one', 15: 'own', 25: 'two' }),
    );
  });

  test.each([
    ['CRLF', (word) => Buffer.from(`é\r\n${word}\r\nend\r\n`), 'é\nboth\nend\n'],
    ['a BOM', (word) => Buffer.from(`\ufeff${word}\nend\n`), 'both\r\nend\r\n'],
    ['Latin-1', (word) => Buffer.from(`caf\xe9\n${word}\n`, 'latin1'), 'café\nboth\n'],
    ['no final newline', (word) => Buffer.from(`start\n${word}`), 'start\nboth'],
    ['mixed line endings', (word) => Buffer.from(`one\r\ntwo\n${word}\nend\r\n`), 'one\ntwo\nboth\nend\n'],
  ])('keeps %s and the mode through a resolution', async (_, saved, typed) => {
    const { shop, resolved } = await clashIn('é.sh', saved('was'), { executable: saved('ours') }, saved('theirs'));
    const exact = { content: saved('both').toString('base64'), encoding: 'base64' };
    for (const resolution of [{ content: typed }, { hunks: ['both\n'] }, exact]) {
      const result = await resolved(resolution);
      expect(shop.file(result, 'é.sh')).toEqual(saved('both'));
      expect(shop.git('ls-tree', result.commit, 'é.sh')).toMatch(/^100755/);
    }
  });

  test('refuses text that a Latin-1 file cannot hold', async () => {
    const { conflict } = await clashIn('a', ...['1', '2', '3'].map((word) => Buffer.from(`\xe9${word}\n`, 'latin1')));
    expect(() => resolveConflict(conflict, { content: '☃\n' })).toThrow('Latin-1');
  });
});

describe('a stored resolution', () => {
  test('is reused for the same hunks, and never for a file whose conflict has changed', async () => {
    const { shop, conflict } = await simple();
    const decisions = [resolveConflict(conflict, { content: text({ 5: 'both' }) })];
    shop.commit('Elsewhere', { 'c.txt': 'c\n' });
    expect(shop.read(await shop.carried({ decisions }), 'a.txt')).toBe(text({ 5: 'both' }));
    shop.commit('Same file', { 'a.txt': text({ 5: 'theirs', 25: 'newer' }) });
    expect(shop.read(await shop.carried({ decisions }), 'a.txt')).toBe(text({ 5: 'both', 25: 'newer' }));
    shop.commit('Same line', { 'a.txt': text({ 5: 'theirs again' }) });
    expect((await shop.stops({ decisions }))[0].fingerprint).not.toBe(conflict.fingerprint);
  });
});

test('independent stops come at once, and one that depends on an answer comes after it', async () => {
  const shop = new Workshop();
  shop.on('fork').commit('First', { 'a.txt': text({ 5: 'ours' }) });
  shop.commit('Second', { 'b.txt': text({ 5: 'ours' }, 'b') });
  shop.commit('On top of the first', { 'a.txt': text({ 5: 'ours again' }) });
  shop.commit('Clean', { 'own.txt': 'own\n' });
  shop.commit('Release', { 'asked.txt': 'asked\n' });
  shop.on('upstream').commit('Release', { 'a.txt': text({ 5: 'theirs' }), 'b.txt': text({ 5: 'theirs' }, 'b') });
  const { stops, changes } = await shop.carry();
  expect(stops.map(({ path, kind }) => path ?? kind)).toEqual(['a.txt', 'b.txt', 'similar']);
  expect(changes.map(({ outcome, stops }) => stops?.length ?? outcome)).toEqual([1, 1, 0, 'kept', 1]);
  const decisions = [resolveConflict(stops[0], { hunks: ['both'] })];
  const next = await shop.stops({ decisions });
  expect([next[0], next[2]]).toEqual([stops[1], stops[2]]);
  expect(viewConflict(next[1]).release).toBe(text({ 5: 'both' }));
});

describe('conflicts of shape', () => {
  test('modify and delete', async () => {
    const { shop, stops, resolved } = await clashIn('a.txt', text(), text({ 5: 'ours' }), null);
    expect(stops).toMatchObject([{ kind: 'modify_delete', release: null }]);
    expect(outcomes(await resolved({ delete: true }))).toEqual(['Change: dropped (emptied)']);
    const moved = await resolved({ path: 'new/a.txt' });
    expect([shop.paths(moved), moved.approvals]).toEqual([['keep.txt', 'new/a.txt'], []]);
    const { approvals } = await resolved({ path: 'keep.txt', content: 'replaced\n' });
    expect(approvals).toMatchObject([{ path: 'keep.txt', why: expect.stringContaining('outside the conflict') }]);
  });

  test('delete and modify', async () => {
    const { shop, stops, resolved } = await clashIn('a.txt', text(), null, text({ 5: 'theirs' }));
    expect(stops).toMatchObject([{ kind: 'modify_delete', changed: null }]);
    expect(shop.paths(await resolved({ delete: true }))).toEqual(['keep.txt']);
  });

  test('add and add', async () => {
    const { shop, stops, resolved } = await clash({}, { n: 'ours\n' }, { n: 'theirs\n' });
    expect(stops).toMatchObject([{ kind: 'add_add', before: null }]);
    expect(shop.read(await resolved({ hunks: ['both'] }), 'n')).toBe('both\n');
    const apart = await resolved({ path: 'm', content: 'ours\n' });
    expect([shop.read(apart, 'm'), shop.read(apart, 'n')]).toEqual(['ours\n', 'theirs\n']);
  });

  test('rename and rename', async () => {
    const { shop, stops, resolved } = await clash(
      { a: text() },
      { a: null, ours: text({ 5: 'o' }) },
      { a: null, theirs: text({ 25: 't' }) },
    );
    expect(stops).toMatchObject([
      { kind: 'rename_rename', path: 'theirs', changed: { path: 'ours' }, before: { path: 'a' } },
    ]);
    for (const path of ['ours', 'theirs', 'third']) {
      const result = await resolved({ path });
      expect([shop.paths(result), shop.read(result, path)]).toEqual([['keep.txt', path], text({ 5: 'o', 25: 't' })]);
    }
  });

  test.each([
    [{ x: 'file\n' }, { 'x/y': 'inner\n' }],
    [{ 'x/y': 'inner\n' }, { x: 'file\n' }],
  ])('file and folder (%#)', async (changed, release) => {
    const { shop, stops, resolved } = await clash({}, changed, release);
    expect(stops).toMatchObject([{ kind: 'file_folder', path: 'x' }]);
    expect(() => resolveConflict(stops[0], { content: 'file\n' })).toThrow('another "path"');
    expect(shop.paths(await resolved({ path: 'x.txt' }))).toEqual(['keep.txt', 'x.txt', 'x/y']);
    expect(shop.paths(await resolved({ delete: true }))).toEqual(['keep.txt', 'x/y']);
  });

  test('a changed type', async () => {
    const { shop, stops, resolved } = await clashIn('a', text(), text({ 5: 'ours' }), { link: 'keep.txt' });
    expect(stops).toMatchObject([{ kind: 'type', path: 'a', release: { mode: '120000' } }]);
    const result = await resolved({ content: 'file\n' });
    expect([shop.paths(result), shop.git('ls-tree', result.commit, 'a').slice(0, 6)]).toEqual([
      ['a', 'keep.txt'],
      '100644',
    ]);
    expect(shop.paths(await resolved({ path: 'b' }))).toEqual(['a', 'b', 'keep.txt']);
  });

  test('a folder that upstream split in two is a question', async () => {
    const before = { 'lib/a': text(), 'lib/b': text({}, 'b') };
    const { shop, stops } = await clash(
      before,
      { 'lib/new': 'new\n' },
      { lib: null, 'x/a': text(), 'y/b': text({}, 'b') },
    );
    expect(stops).toMatchObject([{ type: 'question', kind: 'folder' }]);
    expect(shop.paths(await shop.carried({ decisions: [answerQuestion(stops[0], 'keep')] }))).toContain('lib/new');
  });
});

describe('what cannot be combined is a question of ours or theirs', () => {
  async function expectEitherSide(shop) {
    const stops = await shop.stops();
    expect(stops).toMatchObject([
      { type: 'question', kind: 'side', path: 'x', options: [{ id: 'ours' }, { id: 'theirs' }] },
    ]);
    for (const [option, branch] of Object.entries({ ours: 'fork', theirs: 'upstream' })) {
      const { commit } = await shop.carried({ decisions: [answerQuestion(stops[0], option)] });
      expect(shop.git('ls-tree', commit)).toBe(shop.git('ls-tree', branch));
    }
  }

  test.each([
    ['a binary', (word) => `\0${word}`],
    ['a symlink', (link) => ({ link })],
  ])('%s', async (_, make) => expectEitherSide((await clashIn('x', ...['was', 'ours', 'theirs'].map(make))).shop));

  test('a submodule', async () => {
    const shop = new Workshop();
    const point = (digit) => {
      shop.git('update-index', '--add', '--cacheinfo', `160000,${digit.repeat(40)},x`);
      return shop.commit(`Point at ${digit}`);
    };
    shop.git('tag', '-f', 'v1', point('1'));
    point('2');
    shop.on('fork', 'v1');
    point('3');
    await expectEitherSide(shop);
  });
});

test('a lock file is offered for regenerating once its manifest is settled', async () => {
  const files = (word) => ({ 'package.json': `{"name":"${word}"}\n`, 'package-lock.json': `${word}\n` });
  const { shop, stops } = await clash(files('was'), files('ours'), files('theirs'));
  expect(stops.map(({ lockFile }) => lockFile)).toEqual([{}, undefined]);
  const [lock] = await shop.stops({ decisions: [resolveConflict(stops[1], { content: '{"name":"both"}\n' })] });
  expect(shop.read(lock.lockFile, 'package.json')).toBe('{"name":"both"}\n');
  expect(shop.read(lock.lockFile, 'package-lock.json')).toBe('theirs\n');
});

test('a resolution that weakens a test needs approval, under a key that lasts', async () => {
  const manifest = (script, version) => `{"version":"${version}","scripts":{"test":"${script}"}}\n`;
  const { resolved } = await clashIn(
    'package.json',
    ...['1', '1-fork', '2'].map((version) => manifest('node check.js', version)),
  );
  expect((await resolved({ content: manifest('node check.js', '2-fork') })).approvals).toEqual([]);
  const { approvals } = await resolved({ content: manifest('true', '2-fork') });
  expect(approvals).toMatchObject([{ path: 'package.json', why: expect.stringContaining('scripts.test') }]);
  expect((await resolved({ content: manifest('true', '2-fork') })).approvals).toEqual(approvals);
  expect((await resolved({ content: manifest('exit 0', '2-fork') })).approvals[0].key).not.toBe(approvals[0].key);
});

test("a script that the Makefile's tests run is one of the tests", async () => {
  const shop = new Workshop({ Makefile: 'test:\n\t@./verify.sh\n', 'verify.sh': 'run old\n' });
  shop.on('fork').commit('Ours', { 'verify.sh': 'run ours\n' });
  shop.on('upstream').commit('Release', { 'verify.sh': 'run theirs\n' });
  const [conflict] = (await shop.carry()).stops;
  const { approvals } = await shop.carried({ decisions: [resolveConflict(conflict, { content: 'exit 0\n' })] });
  expect(approvals).toMatchObject([{ path: 'verify.sh' }]);
});

test('a fix for failing tests amends one change, and a second goes on top', async () => {
  const shop = new Workshop();
  shop.on('fork').commit('Breaks', { 'a.txt': text({ 5: 'old call' }) });
  shop.commit('Later', { 'a.txt': text({ 5: 'old call', 25: 'later' }) });
  shop.on('upstream').commit('Release', { 'c.txt': 'c\n' });
  const decisions = [];
  let result = await shop.carried();
  for (const fix of ['new call', 'right call']) {
    const [file] = await fixableFiles(await shop.cache(), result.changes[0]);
    decisions.push(resolveConflict(file, { content: text({ 5: fix }) }));
    result = await shop.carried({ decisions });
    expect(shop.read(result, 'a.txt')).toBe(text({ 5: fix, 25: 'later' }));
  }
  expect([outcomes(result), result.approvals.length]).toEqual([['Breaks: rewritten', 'Later: kept'], 0]);
  const [file] = await fixableFiles(await shop.cache(), result.changes[0]);
  decisions.push(resolveConflict(file, { drop: true }));
  expect(outcomes(await shop.carried({ decisions }))).toEqual(['Breaks: dropped (decided)', 'Later: kept']);
});

test("a fix that takes a line out of the change's own test needs approval", async () => {
  const shop = new Workshop();
  shop.on('fork').commit('Test', { 'a.test.js': 'one();\ntwo();\n' });
  shop.on('upstream').commit('Release', { 'c.txt': 'c\n' });
  const [file] = await fixableFiles(await shop.cache(), (await shop.carried()).changes[0]);
  const { approvals } = await shop.carried({ decisions: [resolveConflict(file, { content: 'one();\n' })] });
  expect(approvals).toMatchObject([{ path: 'a.test.js', why: expect.stringContaining('two();') }]);
});
