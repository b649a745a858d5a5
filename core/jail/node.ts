import { matchesGlob, normalize } from 'node:path/posix';
import { z } from 'zod';
import { type Files, parsedOrEmpty, textOf } from './files.ts';

export type Installer = 'npm' | 'pnpm' | 'yarn';

const table = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.object({
  scripts: table,
  dependencies: table,
  devDependencies: table,
  optionalDependencies: table,
  peerDependencies: table,
  workspaces: z.unknown().optional(),
  packageManager: z.string().catch(''),
});
type Manifest = z.output<typeof manifestSchema>;

const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall', 'prepublish', 'prepare'];
/** The pnpm that writes each major version of its lock file. */
const PNPM_BY_LOCK: Record<string, string> = { 5: '7', 6: '8', 9: '10' };

async function manifestOf(files: Files, path = 'package.json'): Promise<Manifest> {
  return manifestSchema.parse(table.parse(parsedOrEmpty(JSON.parse, await textOf(files, path))));
}

function pinOf({ packageManager }: Manifest) {
  const [, installer, version] = /^(npm|pnpm|yarn)@(\d+\.\d+\.\d+(?:-[\w.]+)?)/.exec(packageManager) ?? [];
  return { installer: installer as Installer | undefined, version };
}

function installerOf(manifest: Manifest, names: readonly string[]): Installer {
  const pinned = pinOf(manifest).installer;
  if (pinned) return pinned;
  if (names.includes('pnpm-lock.yaml') || names.includes('pnpm-workspace.yaml')) return 'pnpm';
  return names.includes('yarn.lock') && !names.includes('package-lock.json') ? 'yarn' : 'npm';
}

/** npm's placeholder is no test, and nor is any other script that only prints and exits. */
const runsSomething = (script: unknown) =>
  typeof script === 'string' &&
  script.split(/&&|\|\||[;|&\n]/).some((part) => !/^(echo\b.*|exit( +\d+)?|:|true)?$/.test(part.trim()));

const members = z.array(z.string()).catch([]);

async function hasTestedMember(files: Files, { workspaces }: Manifest): Promise<boolean> {
  const patterns = members.parse(table.parse(workspaces).packages ?? workspaces);
  const matches = (path: string, pattern: string) => matchesGlob(path, normalize(`${pattern}/package.json`));
  for (const path of patterns.length > 0 ? await files.list(true) : []) {
    if (!path.endsWith('/package.json') || path.includes('node_modules/')) continue;
    const last = patterns.findLast((pattern) => matches(path, pattern.replace(/^!/, '')));
    if (last && !last.startsWith('!') && runsSomething((await manifestOf(files, path)).scripts.test)) return true;
  }
  return false;
}

export async function nodeTest(files: Files, names: readonly string[]): Promise<string | undefined> {
  if (!names.includes('package.json')) return;
  const manifest = await manifestOf(files);
  const installer = installerOf(manifest, names);
  if (runsSomething(manifest.scripts.test)) return `${installer} test`;
  // In this form, a workspace with no tests fails: an empty run must not pass.
  if (installer === 'pnpm' && names.includes('pnpm-workspace.yaml')) return 'pnpm --recursive run "/^test$/"';
  // npm fails on a package with no test script, such as a workspace's docs.
  const tested = installer === 'npm' && (await hasTestedMember(files, manifest));
  return tested ? 'npm test --workspaces --if-present' : undefined;
}

/** The commands that put pnpm or yarn in the jail. This machine's own may not read the project's lock file. */
export async function provide(installer: Installer, files: Files) {
  if (installer === 'npm') return { commands: [], berry: false };
  const pin = pinOf(await manifestOf(files));
  const pinned = pin.installer === installer ? pin.version : undefined;
  const lock = await textOf(files, installer === 'pnpm' ? 'pnpm-lock.yaml' : 'yarn.lock');
  const berry = installer === 'yarn' && (pinned ? !pinned.startsWith('1.') : /^__metadata:/m.test(lock));
  const fitting = PNPM_BY_LOCK[/^lockfileVersion: '?(\d+)/m.exec(lock)?.[1] ?? '9'] ?? 'latest';
  const version = pinned ?? (installer === 'pnpm' ? fitting : berry ? '4' : '1');
  return { commands: [`npm install --global ${berry ? '@yarnpkg/cli-dist' : installer}@${version}`], berry };
}

function hasWork(manifest: Manifest, names: readonly string[]): boolean {
  const { dependencies, devDependencies, optionalDependencies, peerDependencies, workspaces, scripts } = manifest;
  const wanted = { ...dependencies, ...devDependencies, ...optionalDependencies, ...peerDependencies };
  const builds = INSTALL_SCRIPTS.some((script) => script in scripts) || names.includes('binding.gyp');
  return Object.keys(wanted).length > 0 || workspaces !== undefined || builds;
}

export async function nodeInstall(files: Files, names: readonly string[], words: readonly string[]) {
  if (!names.includes('package.json')) return;
  const manifest = await manifestOf(files);
  const installer = installerOf(manifest, names);
  const named = (['pnpm', 'yarn'] as const).filter((other) => other !== installer && words.includes(other));
  const steps = (await Promise.all(named.map((other) => provide(other, files)))).flatMap((it) => it.commands);
  const { commands, berry } = await provide(installer, files);
  steps.push(...commands);
  if (installer === 'pnpm') {
    steps.push(`pnpm install ${names.includes('pnpm-lock.yaml') ? '--frozen-lockfile' : '--no-frozen-lockfile'}`);
  } else if (installer === 'yarn') {
    const frozen = berry ? ' --immutable' : ' --frozen-lockfile';
    steps.push(`yarn install${names.includes('yarn.lock') ? frozen : ''}`);
  } else if (hasWork(manifest, names)) {
    const locked = names.includes('package-lock.json') || names.includes('npm-shrinkwrap.json');
    steps.push(locked ? 'npm ci' : 'npm install');
  }
  return steps.join(' && ');
}
