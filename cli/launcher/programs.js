// Prints a PATH that holds the programs which a command needs, installing any that are missing.
// It runs under whichever Node the machine has, so it is JavaScript for Node 20.
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder, locate, missing, programsFor, searchPath } from './inventory.js';

/** @typedef {import('./inventory.js').Program} Program */

/** @param {string} message @returns {never} */
function stop(message) {
  console.error(`graft: ${message}`);
  process.exit(1);
}

/** Progress goes to stderr, since stdout is the result. @param {string[]} command */
const succeeds = ([file = '', ...args]) => spawnSync(file, args, { stdio: ['ignore', 2, 2] }).status === 0;

/** @param {Program[]} programs */
const names = (programs) => programs.map(({ name, version }) => (version ? `${name} ${version}+` : name)).join(', ');

/** Each install has a folder of its own, which counts only once marked, so two at once or half of one do no harm.
 * @param {Program[]} programs */
function installFromConda(programs) {
  const installer = ['micromamba', 'mamba', 'conda'].map((name) => locate(name)).find(Boolean);
  if (!installer) {
    const line =
      process.platform === 'darwin' ? 'brew install micromamba' : 'curl -L https://micro.mamba.pm/install.sh | bash';
    stop(
      `${names(programs)} must be on PATH. To have Graft install them, run \`${line}\` and start again in a new shell.`,
    );
  }
  const prefix = join(cacheFolder, `${Date.now()}-${process.pid}`);
  console.error(`Installing ${names(programs)} from conda-forge into ${prefix}. This happens once…`);
  try {
    mkdirSync(cacheFolder, { recursive: true });
  } catch {
    stop(`cannot create ${cacheFolder}. Set XDG_CACHE_HOME to a folder that you can write.`);
  }
  const packages = programs.flatMap(({ conda }) => conda ?? []);
  if (
    !succeeds([
      installer,
      'create',
      '--yes',
      '--prefix',
      prefix,
      '--override-channels',
      '-c',
      'conda-forge',
      ...packages,
    ])
  ) {
    rmSync(prefix, { recursive: true, force: true });
    stop(`${installer} could not install ${names(programs)}. Mend what it reports above, or put them on PATH.`);
  }
  writeFileSync(join(prefix, 'complete'), '');
}

/** Only tests need these, and most of them run without, so a failure is not the end. @param {Program[]} programs */
function installFromDebian(programs) {
  const apt = [
    ...(process.getuid?.() === 0 ? [] : ['sudo', '-n']),
    'env',
    'DEBIAN_FRONTEND=noninteractive',
    'apt-get',
    '-q',
  ];
  const packages = programs.flatMap(({ debian }) => debian ?? []);
  console.error(`Installing ${names(programs)} with apt-get…`);
  if (succeeds([...apt, 'update']) && succeeds([...apt, 'install', '-y', '--no-install-recommends', ...packages]))
    return;
  console.error(
    `Some tests will fail until ${names(programs)} is on PATH: \`sudo apt-get install ${packages.join(' ')}\`.`,
  );
}

const absent = await missing(programsFor(process.argv[2]));
const fromConda = absent.filter(({ conda }) => conda);
const fromDebian = absent.filter(({ debian }) => debian);
if (fromConda.length > 0) installFromConda(fromConda);
if (fromDebian.length > 0) installFromDebian(fromDebian);
console.log(searchPath());
