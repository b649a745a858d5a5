import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, step } from './step.ts';

type Packages = Record<string, { version?: string; optional?: boolean }>;

function packagesIn(lockFile: string): Packages {
  const file = join(root, lockFile);
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {};
}

/** Installs the locked packages, unless they are there. A node_modules that is a link belongs to someone else. */
export async function installPackages(): Promise<void> {
  if (lstatSync(join(root, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) return;
  const installed = packagesIn('node_modules/.package-lock.json');
  const satisfied = Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional }]) => !path || (installed[path] ? installed[path].version === version : optional),
  );
  if (satisfied) return;
  // The last two undo what a surrounding `npm install --global` passes down.
  const flags = ['--ignore-scripts', '--include=dev', '--no-audit', '--no-fund', '--global=false', `--prefix=${root}`];
  await step('Installing the npm packages', ['npm', 'ci', ...flags]);
}
