import { createHash } from 'node:crypto';
import { existsSync, globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, step } from './step.ts';

interface Part {
  name: string;
  /** The part is built only where this file exists. */
  entry: string;
  sources: string[];
  output: string;
  command: string[];
  folder?: string;
}

const server = '{activities,api,cli,core,proto,workflows}';

const parts: Part[] = [
  {
    name: 'server',
    entry: 'tsconfig.json',
    sources: [`${server}/**/*.*`, 'deploy/programs.json', 'tsconfig.json'],
    output: 'dist/cli/main.js',
    command: ['tsc', '--noCheck'],
  },
  {
    name: 'workflows',
    entry: 'workflows/index.ts',
    sources: ['{proto,workflows}/**/*.ts', 'cli/launcher/bundle-workflows.ts'],
    output: 'dist/workflows.bundle.js',
    command: ['node', 'cli/launcher/bundle-workflows.ts'],
  },
  {
    name: 'console',
    entry: 'console/react-router.config.ts',
    sources: ['{console,proto}/**/*.*'],
    output: 'dist/console/server/index.js',
    command: ['react-router', 'build'],
    folder: 'console',
  },
  {
    name: 'card',
    entry: 'console/card/main.ts',
    sources: ['console/card/*', 'console/screens/actions/visible.ts', 'cli/launcher/bundle-card.ts'],
    output: 'dist/card.html',
    command: ['node', 'cli/launcher/bundle-card.ts'],
  },
];

function fingerprint({ sources }: Part): string {
  const hash = createHash('sha256');
  const found = globSync([...sources, 'package-lock.json'], {
    cwd: root,
    withFileTypes: true,
    exclude: ({ name }) => name === 'node_modules',
  });
  const files = found.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  for (const file of files.sort()) hash.update(file.slice(root.length)).update(readFileSync(file));
  return hash.digest('hex');
}

async function buildIfStale(part: Part): Promise<void> {
  const stamp = join(root, 'dist/.build', part.name);
  const current = fingerprint(part);
  if (existsSync(join(root, part.output)) && existsSync(stamp) && readFileSync(stamp, 'utf8') === current) return;
  rmSync(stamp, { force: true });
  await step(`Building the ${part.name}`, part.command, part.folder);
  writeFileSync(stamp, current);
}

/** tsc leaves the output of a deleted source, and a migration would run just by being there. */
function removeLeftovers(): void {
  for (const file of globSync(`${server}/**/*.js`, { cwd: join(root, 'dist') })) {
    const hasSource = [file, file.replace(/js$/, 'ts')].some((source) => existsSync(join(root, source)));
    if (!hasSource) rmSync(join(root, 'dist', file));
  }
}

/** Builds each part whose sources have changed since it was last built. */
export async function build(): Promise<void> {
  removeLeftovers();
  await Promise.all(parts.filter(({ entry }) => existsSync(join(root, entry))).map(buildIfStale));
}
