// Prints a PATH that holds the programs which a command needs, installing any that are missing.
// It runs under whichever Node the machine has, so it is JavaScript for Node 20.
import { execFile } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cacheFolder, condaInstaller, missing, programsFor, searchPath } from './inventory.js';

/** @typedef {import('./inventory.js').Program} Program */

/** @param {string} message @returns {never} */
function stop(message) {
  console.error(`graft: ${message}`);
  process.exit(1);
}

/** Shows a dot a second, on stderr since stdout is the result. @param {string[]} command */
async function succeeds([file = '', ...args]) {
  const dots = setInterval(() => process.stderr.write('.'), 1000);
  const failure = await promisify(execFile)(file, args, { maxBuffer: Infinity }).then(
    () => undefined,
    (error) => error,
  );
  clearInterval(dots);
  console.error(failure ? `\n${failure.stdout}${failure.message}` : ' done');
  return !failure;
}

/** @param {Program[]} programs */
const names = (programs) => programs.map(({ name, version }) => (version ? `${name} ${version}+` : name)).join(', ');

/** Each install has a folder of its own, which counts only once marked, so two at once or half of one do no harm.
 * @param {Program[]} programs */
async function installFromConda(programs) {
  const installer = condaInstaller();
  if (!installer) {
    const line =
      process.platform === 'darwin' ? 'brew install micromamba' : 'curl -L https://micro.mamba.pm/install.sh | bash';
    stop(
      `${names(programs)} must be on PATH. To have Graft install them, run \`${line}\` and start again in a new shell.`,
    );
  }
  const prefix = join(cacheFolder, `${Date.now()}-${process.pid}`);
  process.stderr.write(`Installing ${names(programs)} from conda-forge, once, into ${prefix} `);
  try {
    mkdirSync(cacheFolder, { recursive: true });
  } catch {
    stop(`cannot create ${cacheFolder}. Set XDG_CACHE_HOME to a folder that you can write.`);
  }
  const packages = programs.flatMap(({ conda }) => conda ?? []);
  const channel = ['--override-channels', '-c', 'conda-forge'];
  // The jail may run these programs as another user.
  process.umask(0o022);
  if (!(await succeeds([installer, 'create', '--yes', '--prefix', prefix, ...channel, ...packages]))) {
    rmSync(prefix, { recursive: true, force: true });
    stop(`${installer} could not install ${names(programs)}. Mend what it reports above, or put them on PATH.`);
  }
  writeFileSync(join(prefix, 'complete'), '');
}

/** Only tests need these, and most of them run without, so a failure is not the end. @param {Program[]} programs */
async function installFromDebian(programs) {
  const apt = [
    ...(process.getuid?.() === 0 ? [] : ['sudo', '-n']),
    'env',
    'DEBIAN_FRONTEND=noninteractive',
    'apt-get',
    '-q',
  ];
  const packages = programs.flatMap(({ debian }) => debian ?? []);
  process.stderr.write(`Installing ${names(programs)} with apt-get `);
  if (
    (await succeeds([...apt, 'update'])) &&
    (await succeeds([...apt, 'install', '-y', '--no-install-recommends', ...packages]))
  )
    return;
  console.error(
    `Some tests will fail until ${names(programs)} is on PATH: \`sudo apt-get install ${packages.join(' ')}\`.`,
  );
}

const absent = await missing(programsFor(process.argv[2]));
const fromConda = absent.filter(({ conda }) => conda);
const fromDebian = absent.filter(({ debian }) => debian);
if (fromConda.length > 0) await installFromConda(fromConda);
if (fromDebian.length > 0) await installFromDebian(fromDebian);
console.log(searchPath());
