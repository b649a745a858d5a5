import { execFileSync } from 'node:child_process';
import { gitEnvironment } from '../support/git-server.ts';

const LINES = 400;

/**
 * Writes a bare repository with `v1.0.0`, a branch `fork` of so many changes, and `v1.1.0` on the branch `upstream`.
 * Upstream edits the files that the fork edits, in other places, and takes one change in twenty.
 */
export function generateFork(dir, { changes, files = 2000, upstreamCommits = changes / 2 }) {
  const git = (args, input?) => execFileSync('git', args, { env: gitEnvironment, input }).toString().trim();
  git(['init', '-q', '--bare', '-b', 'upstream', dir]);
  const stream = [];
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const path = (file) => `src/part${file % 40}/file${file}.js`;
  const edits = { fork: new Map(), upstream: new Map() };
  const content = (branch, file) =>
    Array.from(
      { length: LINES },
      (_, line) => edits[branch].get(`${file} ${line}`) ?? `export const value${line} = ${file};\n`,
    ).join('');
  const commit = (branch, subject, touched, more = '') =>
    stream.push(
      `commit refs/heads/${branch}\ncommitter Author <author@example.com> ${1_700_000_000 + stream.length} +0000\n${data(subject)}${more}`,
      ...touched.map((file) => `M 100644 inline ${path(file)}\n${data(content(branch, file))}`),
    );
  const edit = (branch, subject, file, line) => {
    edits[branch].set(`${file} ${line}`, `// ${subject}\n`);
    commit(branch, subject, [file]);
  };

  commit('upstream', 'Start', [...Array(files).keys()]);
  stream.push(
    'reset refs/tags/v1.0.0\nfrom refs/heads/upstream\n',
    'reset refs/heads/fork\nfrom refs/heads/upstream\n',
  );
  const busy = Math.ceil(changes / 4);
  const place = (at, offset) => [at % busy, offset + 10 * Math.floor(at / busy)];
  for (let at = 0; at < changes; at++) edit('fork', `Change ${at}`, ...place(at, 5));
  for (let at = 0; at < upstreamCommits; at++) edit('upstream', `Upstream ${at}`, ...place(at, LINES / 2));
  for (let at = 0; at < changes; at += 20) edit('upstream', `Change ${at}`, ...place(at, 5));
  stream.push('reset refs/tags/v1.1.0\nfrom refs/heads/upstream\n');
  git(['-C', dir, 'fast-import', '--quiet'], stream.join(''));
  const [base, fork, release] = git(['-C', dir, 'rev-parse', 'v1.0.0', 'fork', 'v1.1.0']).split('\n');
  return { base, fork, release };
}
