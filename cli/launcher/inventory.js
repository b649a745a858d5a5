// Which programs Graft needs, and which of them this machine has. JavaScript for Node 20, as programs.js is.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import all from '../../deploy/programs.json' with { type: 'json' };

/**
 * @typedef {object} Program
 * @property {string} name
 * @property {string} use Which commands need it: always, serve or test.
 * @property {string} [version] The oldest that will do.
 * @property {string[]} [with] Programs that must lie beside it.
 * @property {string} [unless] The setting that names an outside server in its place.
 * @property {string} [platform]
 * @property {string} [conda]
 * @property {string} [debian]
 */

export const cacheFolder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'graft', 'programs');

const serving = ['serve', 'demo', 'backup', 'restore', 'rotate-key', 'reset-password', 'exec'];

/** @param {string} [command] @returns {Program[]} */
export function programsFor(command = '') {
  const here = all.filter(({ platform = process.platform }) => platform === process.platform);
  if (command === 'exec-test') return here;
  const embedded = here.filter(({ unless }) => command !== 'serve' || !unless || !process.env[unless]?.trim());
  return embedded.filter(({ use }) => use === 'always' || (use === 'serve' && serving.includes(command)));
}

/** PATH, after what earlier runs installed because PATH lacked it; the newest install comes first. */
export function searchPath() {
  const installs = existsSync(cacheFolder) ? readdirSync(cacheFolder).sort().reverse() : [];
  const complete = installs.filter((name) => existsSync(join(cacheFolder, name, 'complete')));
  const folders = [
    ...complete.map((name) => join(cacheFolder, name, 'bin')),
    ...(process.env.PATH ?? '').split(delimiter),
  ];
  return [...new Set(folders)].join(delimiter);
}

/** @param {string} name */
export const locate = (name) =>
  searchPath()
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((file) => existsSync(file));

export const condaInstaller = () => ['micromamba', 'mamba', 'conda'].map(locate).find(Boolean);

/** @param {Program} program */
async function isUsable({ name, version, with: companions = [] }) {
  const file = locate(name);
  if (!file || !companions.every((other) => existsSync(join(dirname(file), other)))) return false;
  if (!version) return true;
  const { stdout } = await promisify(execFile)(file, ['--version']).catch(() => ({ stdout: '' }));
  // Some builds of Temporal's CLI call themselves 0.0.0, so it goes by the server inside.
  const found = /\d+(\.\d+)+/.exec(stdout.replace(/.*Server/, ''))?.[0] ?? '0';
  return found.localeCompare(version, 'en', { numeric: true }) >= 0;
}

/** Those that are absent, partial or too old. @param {Program[]} programs */
export async function missing(programs) {
  const usable = await Promise.all(programs.map(isUsable));
  return programs.filter((_, at) => !usable[at]);
}
