import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { answerQuestion, resolveConflict } from '../../../core/git/decisions.ts';
import { Workshop } from '../../support/workshop.ts';

const NAMES = ['a', 'b', 'dir/c', 'dir/d'];
const runs = { seed: Number(process.env.SEED ?? 2027), numRuns: Number(process.env.RUNS ?? 20), endOnFailure: true };

const edit = fc.record({
  kind: fc.constantFrom('line', 'line', 'line', 'line', 'insert', 'insert', 'add', 'delete', 'rename'),
  file: fc.nat(20),
  line: fc.nat(15),
});
const edits = (maxLength) => fc.array(edit, { minLength: 1, maxLength });

const start = () =>
  new Workshop(
    Object.fromEntries(NAMES.map((name) => [name, Array.from({ length: 16 }, (_, at) => `${name} ${at}\n`).join('')])),
  );

let serial = 0;

/** The files after an edit that no other commit makes. */
function filesFor(shop, { kind, file, line }) {
  const paths = shop.paths({ commit: 'HEAD' });
  const path = paths[file % paths.length];
  const mark = `edit ${serial++}\n`;
  if (kind === 'add' || paths.length < 2) return { [`new${serial}`]: mark };
  if (kind === 'delete') return { [path]: null };
  const content = shop.read({ commit: 'HEAD' }, path);
  if (kind === 'rename') return { [path]: null, [`${path}-${serial}`]: content };
  return {
    [path]: content
      .match(/.*\n/g)
      .toSpliced(line, kind === 'line' ? 1 : 0, mark)
      .join(''),
  };
}

function write(shop, each) {
  const files = filesFor(shop, each);
  return shop.commit(`Commit ${serial}`, files);
}

/** Answers every stop with the copy's side, until the carry ends. */
async function carryThrough(shop, check = (_result) => {}) {
  const decisions = [];
  for (;;) {
    const result = await shop.carry({ decisions });
    check(result);
    if (result.state === 'carried') return result;
    for (const stop of result.stops) {
      const ours = stop.changed ? { content: stop.changed.content, encoding: 'base64' } : { delete: true };
      const decision =
        stop.type === 'question' ? answerQuestion(stop, stop.options[0].id) : resolveConflict(stop, ours);
      expect(decisions).not.toContainEqual(decision);
      decisions.push(decision);
    }
  }
}

test('a linear history stops where git rebase stops, and with nothing dropped gives its tree', () =>
  fc.assert(
    fc.asyncProperty(edits(5), edits(3), async (ours, theirs) => {
      const shop = start();
      for (const each of theirs) write(shop, each);
      shop.on('fork');
      const commits = ours.map((each) => write(shop, each));
      const result = await shop.carry();
      expect(result.changes.map(({ commit }) => commit)).toEqual(commits);
      if (result.changes.some(({ outcome }) => outcome === 'dropped')) return;
      const rebased = shop.attempt('-c', 'merge.directoryRenames=true', 'rebase', '--onto', 'upstream', 'v1', 'fork');
      expect(result.state === 'carried' && result.tree).toBe(rebased && shop.id('HEAD^{tree}'));
    }),
    runs,
  ));

const event = fc.record({
  what: fc.constantFrom(
    'own',
    'own',
    'upstream',
    'topic',
    'merge topic',
    'merge upstream',
    'edit in merge',
    'taken',
    'revert',
  ),
  edit,
});

/** Plays events on the fork, a topic branch and upstream. A conflict in a merge is fixed by keeping both sides. */
function play(shop, events) {
  shop.git('branch', 'topic');
  const merge = (branch, inside?) => {
    if (shop.on('fork').attempt('merge-base', '--is-ancestor', branch, 'fork')) return;
    const files = inside ? filesFor(shop, inside) : {};
    shop.attempt('merge', '--no-ff', '--no-commit', branch);
    shop.git('add', '-A');
    for (const path of shop.git('ls-files').split('\n')) {
      const content = shop.read({ commit: '' }, path);
      if (content.includes('=======')) files[path] ??= content.replace(/^[<=>]{7}.*\n/gm, '');
    }
    shop.commit(`Merge ${serial++}`, files);
  };
  const orAbort = (command, ...args) => shop.attempt(command, ...args) || shop.git('reset', '--hard');
  for (const { what, edit: each } of events) {
    if (what === 'own') write(shop.on('fork'), each);
    if (what === 'upstream' || what === 'topic') write(shop.on(what), each);
    if (what === 'merge topic') merge('topic');
    if (what === 'merge upstream') merge('upstream');
    if (what === 'edit in merge') merge(each.line % 2 ? 'topic' : 'upstream', each);
    if (what === 'taken' && shop.on('upstream')) orAbort('cherry-pick', 'fork');
    if (what === 'revert' && shop.on('fork').id('HEAD') !== shop.id('v1')) orAbort('revert', 'HEAD');
  }
}

const events = fc.array(event, { minLength: 4, maxLength: 10, size: 'max' });

test('whatever was merged, a release that adds one file gives the tree of the fork with that file', () =>
  fc.assert(
    fc.asyncProperty(events, async (played) => {
      const shop = start();
      play(shop, played);
      shop.on('upstream', shop.git('merge-base', 'fork', 'upstream')).commit('Release', { released: 'released\n' });
      const result = await shop.carried();
      expect(shop.git('diff', '--name-only', 'fork', result.commit)).toBe('released');
    }),
    runs,
  ));

test('each change is reported exactly once, at every stop and at the end', () =>
  fc.assert(
    fc.asyncProperty(events, edit, async (played, last) => {
      const shop = start();
      play(shop, played);
      write(shop.on('upstream'), last);
      // A merge that leaves exactly upstream's tree leaves no change below it.
      const merges = shop.git('rev-list', '--merges', 'upstream..fork').split('\n').filter(Boolean);
      const resets = merges.filter((id) =>
        [1, 2].some(
          (side) =>
            shop.id(`${id}^{tree}`) === shop.id(`${id}^${side}^{tree}`) &&
            shop.attempt('merge-base', '--is-ancestor', `${id}^${side}`, 'upstream'),
        ),
      );
      const own = shop
        .git('rev-list', '--no-merges', 'fork', '--not', 'upstream', ...resets)
        .split('\n')
        .filter(Boolean);
      const upstream = shop.git('rev-list', 'upstream');
      const result = await carryThrough(shop, ({ changes }) => {
        const reported = changes.filter(({ merge, commit }) => !merge && !upstream.includes(commit));
        expect(reported.map(({ commit }) => commit).sort()).toEqual(own.toSorted());
      });
      const landed = result.changes.filter(({ outcome }) => outcome !== 'dropped').map(({ carried }) => carried);
      expect([...new Set(landed)].join('\n')).toBe(
        shop.git('rev-list', '--reverse', `${result.start}..${result.commit}`),
      );
    }),
    runs,
  ));
