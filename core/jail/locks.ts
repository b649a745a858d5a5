import { basename } from 'node:path';
import { type Files, textOf } from './files.ts';
import { provide } from './node.ts';

type Command = (files: Files, name: string) => Promise<string>;

const npm: Command = async (files, name) => {
  const lock = await textOf(files, name);
  const omitsAddresses = !/"resolved":\s*"https?:/.test(lock);
  return `npm install --package-lock-only --ignore-scripts --omit-lockfile-registry-resolved=${omitsAddresses}`;
};

/** Each keeps what the lock file already pins, and settles only what the manifest adds or changes. */
const commands = new Map<string, Command>(
  Object.entries({
    'package-lock.json': npm,
    'npm-shrinkwrap.json': npm,
    'pnpm-lock.yaml': async (files) => {
      const { commands } = await provide('pnpm', files);
      return [...commands, 'pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts'].join(' && ');
    },
    'yarn.lock': async (files) => {
      const { commands, berry } = await provide('yarn', files);
      const flags = berry ? '--mode=update-lockfile --no-immutable' : '--ignore-scripts --ignore-engines';
      return [...commands, `yarn install ${flags}`].join(' && ');
    },
    'uv.lock': async () => 'uv lock',
    'Cargo.lock': async () => 'cargo update --workspace',
    'go.sum': async () => 'go mod tidy',
  } satisfies Record<string, Command>),
);

export const isLockFile = (path: string): boolean => commands.has(basename(path));

/** The command that brings a lock file in line with its manifest, given the files of its own folder. */
export const lockCommand = (path: string, files: Files): Promise<string> | undefined =>
  commands.get(basename(path))?.(files, basename(path));

const TARBALL = /(?<=\bresolved"?:? *")(https?:\/\/[^"]+?)(?=\/(@[^/"]+\/)?[^/"]+\/-\/)/g;

/** npm and yarn write the operator's mirror into the entries that they add, where the project's users cannot reach it. */
export function withOwnRegistry(regenerated: Buffer, original: string, mirror?: string): Buffer {
  const registries = Map.groupBy(original.match(TARBALL) ?? [], String);
  const [usual] = [...registries.values()].sort((one, other) => other.length - one.length)[0] ?? [];
  if (!mirror || !usual || registries.has(mirror)) return regenerated;
  return Buffer.from(regenerated.toString().replace(TARBALL, (registry) => (registry === mirror ? usual : registry)));
}

/** uv writes the operator's index into every entry, beside file addresses that cannot be turned back into the project's. */
export function namesOperatorsIndex(regenerated: Buffer, original: string, settings: Record<string, string>): boolean {
  return Object.entries(settings)
    .flatMap(([name, value]) => (name.startsWith('UV_') && value.match(/https?:\/\/[^/\s]+/g)) || [])
    .some((origin) => regenerated.includes(origin) && !original.includes(origin));
}
