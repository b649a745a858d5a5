import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gitEnvironment } from './git-host.ts';

const backoff = (capSeconds: number, growth = 2) => `const capSeconds = ${capSeconds};
const growth = ${growth};

exports.waitBefore = (attempt) => Math.min(growth ** attempt, capSeconds);
`;

const test = `const assert = require('node:assert');
const { waitBefore } = require('./backoff.js');

assert.equal(waitBefore(0), 1);
assert.ok(waitBefore(20) <= 300);
console.log('2 checks passed');
`;

const readme = (verb: string) => `# backoff\n\nHow long to wait before you ${verb} a request.\n`;

/** The fork's cap, with the release's growth. */
export const resolution = backoff(30, 3);

const gitIn =
  (cwd: string) =>
  async (...args: string[]) => {
    const options = { cwd, env: gitEnvironment };
    return (await promisify(execFile)('git', ['-c', 'maintenance.auto=false', ...args], options)).stdout.trimEnd();
  };

export interface Fork {
  hostUrl: string;
  url: string;
  /** Runs git on the fork, as its host has it. */
  git(...args: string[]): Promise<string>;
}

/**
 * Makes a library and a fork of its v1.0.0 in the folder that the git host at `hostUrl` serves. Of the fork's three
 * changes, v2.0.0 leaves one clean, has taken one, and conflicts with one.
 */
export async function createFork(root: string, hostUrl: string): Promise<Fork> {
  const work = join(root, 'work');
  mkdirSync(work, { recursive: true });
  const git = gitIn(work);

  async function commit(message: string, files: Record<string, string>): Promise<void> {
    for (const [name, content] of Object.entries(files)) writeFileSync(join(work, name), content);
    await git('add', '.');
    await git('commit', '-m', message);
  }
  const publish = (owner: string) => git('clone', '--bare', '--template=', '.', join(root, owner, 'backoff.git'));
  const fixTypo = () =>
    commit('Fix a typo in the README\n\nIt said "retyr".\n\nForwarded: yes', { 'README.md': readme('retry') });

  const manifest = { name: 'backoff', repository: `${hostUrl}/upstream/backoff`, scripts: { test: 'node test.js' } };
  await git('init', '--template=', '-b', 'main');
  await commit('Release 1.0.0', {
    'package.json': `${JSON.stringify(manifest, null, 2)}\n`,
    'README.md': readme('retyr'),
    'backoff.js': backoff(240),
    'test.js': test,
  });
  await git('tag', 'v1.0.0');

  await commit('Add our runbook\n\nWhoever is on call reads it.\n\nForwarded: not-needed', {
    'RUNBOOK.md': 'If retries pile up, pause the queue.\n',
  });
  await fixTypo();
  await commit('Cap the wait at 30 seconds\n\nOur gateway drops a session that is quiet for longer.\n\nForwarded: no', {
    'backoff.js': backoff(30),
  });
  await publish('you');

  await git('reset', '--hard', 'v1.0.0');
  await fixTypo();
  await commit('Back off faster, and for less long', { 'backoff.js': backoff(120, 3) });
  await git('tag', 'v2.0.0');
  await publish('upstream');

  return { hostUrl, url: `${hostUrl}/you/backoff`, git: gitIn(join(root, 'you/backoff.git')) };
}
