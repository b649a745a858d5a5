// Carries real forks and counts their stops beside git's.
//   node tests/bench/corpus.ts <corpus.json> <folder of repositories> [pattern of case ids]
// As the figures for git do, it drops each stuck change and goes on. A question is answered "drop" too.
import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { carry } from '../../core/git/carry.ts';
import { answerQuestion, resolveConflict } from '../../core/git/decisions.ts';
import { cacheOver, inputOf, objectsOf, readCorpus } from './corpus-cases.ts';

const [file, folder, only = ''] = process.argv.slice(2);
if (!file || !folder) throw new Error('Give the corpus file and the folder that holds its repositories.');

async function run(each) {
  const cache = await cacheOver(objectsOf(folder, each.repo));
  const decisions = [];
  const counts = { conflicts: 0, files: 0, questions: 0 };
  const started = performance.now();
  let first = null;
  try {
    for (;;) {
      const result = await carry(cache, { ...inputOf(each), decisions });
      first ??= { ms: Math.round(performance.now() - started), stops: result.stops?.length ?? 0 };
      if (result.state === 'carried') return { ...counts, first, result };
      for (const stops of Map.groupBy(result.stops, ({ change }) => change).values()) {
        const conflict = stops.find(({ type }) => type === 'conflict');
        if (conflict) {
          counts.conflicts++;
          counts.files += stops.length;
          decisions.push(resolveConflict(conflict, { drop: true }));
          continue;
        }
        counts.questions += stops.length;
        decisions.push(...stops.map((question) => answerQuestion(question, question.options[1].id)));
      }
    }
  } finally {
    rmSync(dirname(cache.place.cwd), { recursive: true });
  }
}

const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
row(
  'Case',
  'Changes',
  'Dropped by proof',
  'Stops in git',
  'Conflicts',
  'Files',
  'Questions',
  'Clean tree',
  'First carry, ms',
);
row(...Array(9).fill('---'));
const totals = new Map();
for (const each of readCorpus(file).filter(({ id }) => new RegExp(only).test(id))) {
  const { conflicts, files, questions, first, result } = await run(each);
  const proven = result.changes.filter(({ proof }) => proof && !['decided', 'emptied'].includes(proof.kind)).length;
  const reproduced = first.stops === 0 && result.tree === each.cleanTree;
  if (each.cleanTree && !reproduced) process.exitCode = 1;
  const clean = each.cleanTree ? (reproduced ? 'reproduced' : 'DIFFERS') : '';
  row(each.id, result.changes.length, proven, each.stopsInGit, conflicts, files, questions, clean, first.ms);
  const figures = [result.changes.length, proven, each.stopsInGit, conflicts, files, questions];
  totals.set(
    each.kind,
    figures.map((figure, at) => figure + (totals.get(each.kind)?.[at] ?? 0)),
  );
}
for (const [kind, figures] of totals) row(`All ${kind} cases`, ...figures, '', '');
