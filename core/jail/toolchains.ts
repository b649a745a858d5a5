import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { findPackageJSON } from 'node:module';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';

/** The programs that make a folder on PATH a toolchain, by the conda-forge package that has them. */
const PACKAGES = {
  nodejs: ['node', 'npm', 'npx', 'corepack'],
  python: ['python', 'python3', 'pip', 'pip3'],
  rust: ['cargo', 'rustc', 'rustup'],
  compilers: ['cc', 'c++', 'gcc', 'g++', 'clang'],
  openjdk: ['java', 'javac'],
  maven: ['mvn'],
  bubblewrap: ['bwrap'],
  ...Object.fromEntries(
    'pnpm yarn bun deno uv poetry tox go make cmake ninja git gradle ruby perl php dotnet'
      .split(' ')
      .map((it) => [it, [it]]),
  ),
};
const PROGRAMS = Object.values(PACKAGES).flat();

/** How to get a toolchain's program; nothing for any other name, such as a project's own script. */
export function howToGet(program: string): string | undefined {
  const name = Object.entries(PACKAGES).find(([, programs]) => programs.includes(program))?.[0];
  const install = `Install it with the system's package manager or \`micromamba install -c conda-forge ${name}\``;
  return name && `${install}, put it on Graft's PATH and restart Graft.`;
}

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store'];
/** What programs need of /etc in order to run. The rest may hold credentials. */
const SYSTEM_SETTINGS =
  /^(alternatives|ld\.so\..*|localtime|timezone|os-release|debian_version|protocols|services|mime\.types|fonts|terminfo|java-.*|python3.*|perl)$/;
const CERTIFICATES = [
  'ssl/certs',
  'ssl/cert.pem',
  'ssl/openssl.cnf',
  'pki/tls/certs',
  'pki/ca-trust',
  'ca-certificates',
];
const SYSTEM_PRIVATE = ['/usr/etc', '/usr/src', '/usr/local/etc', '/usr/local/src', '/usr/local/var'];
/** What a toolchain needs of its prefix. Its configuration, caches and other environments stay outside. */
const PREFIX_PARTS =
  /^(s?bin|lib(64|exec)?|include|share|ssl|go|compiler_compat|.*-conda-.*|pyvenv\.cfg|package\.json)$/;
/** The same for pyenv and those modelled on it. */
const SHIM_PARTS = /^(bin|libexec|plugins|shims|versions?|\w+env\.d)$/;

export interface Toolchains {
  /** What the jail sees, read-only and at the same path. */
  visible: string[];
  /** Folders inside those, which it sees as empty. */
  masked: string[];
  links: Record<string, string>;
  path: string[];
  env: Record<string, string>;
  find(program: string): string | undefined;
}

const isWithin = (path: string, folder: string) => path === folder || path.startsWith(`${folder}/`);
const partsOf = (folder: string, wanted: RegExp) =>
  (existsSync(folder) ? readdirSync(folder) : []).filter((name) => wanted.test(name)).map((name) => join(folder, name));

/** Works out from PATH what of this machine a jail may see. `hidden` folders and Graft's own stay out of it. */
export function findToolchains(environment: NodeJS.ProcessEnv, hidden: readonly string[]): Toolchains {
  const home = environment.HOME ?? homedir();
  const source = dirname(findPackageJSON(import.meta.url) ?? import.meta.filename);
  const secret = [source, home, ...hidden, ...SYSTEM_PRIVATE].filter(existsSync).map((path) => realpathSync(path));
  const visible = new Set([...SYSTEM, ...partsOf('/etc', SYSTEM_SETTINGS), ...CERTIFICATES.map((it) => `/etc/${it}`)]);
  const env: Record<string, string> = {};
  const links: Record<string, string> = {};
  const isSecret = (path: string, folder: string) => secret.some((it) => isWithin(it, folder) && isWithin(path, it));
  const isVisible = (path: string) => [...visible].some((folder) => isWithin(path, folder) && !isSecret(path, folder));

  function partsAround(program: string): string[] {
    const folder = dirname(program);
    const prefix = dirname(folder);
    if (basename(folder) === 'shims') return partsOf(prefix, SHIM_PARTS);
    const ownPackage = /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(program)?.[0];
    if (ownPackage) return [ownPackage];
    // These folders hold a person's own scripts and data beside the program.
    const personal = [home, join(home, '.local'), '/', ...secret].includes(prefix);
    if (personal || basename(folder) !== 'bin') return [program];
    const isGoOrJava = existsSync(join(prefix, 'pkg/tool')) || existsSync(join(prefix, 'lib/modules'));
    return isGoOrJava ? [prefix] : partsOf(prefix, PREFIX_PARTS);
  }

  function expose(program: string) {
    const real = realpathSync(program);
    for (const place of [real, program]) {
      for (const part of isVisible(place) ? [] : partsAround(place)) {
        // A link stays a link, as a program finds its own files by its real path.
        if (part === program && part !== real) links[part] = real;
        else visible.add(part);
      }
    }
  }

  const folders = [
    ...new Set(
      (environment.PATH ?? '')
        .split(delimiter)
        .filter(isAbsolute)
        .map((it) => resolve(it)),
    ),
  ];
  const path = folders.filter((folder) => {
    // `npm start` puts Graft's own packages on PATH.
    if (folder.endsWith('/node_modules/.bin') || !existsSync(folder)) return false;
    const programs = PROGRAMS.map((name) => join(folder, name)).filter(existsSync);
    programs.forEach(expose);
    return programs.length > 0 || isVisible(folder);
  });
  expose(process.execPath);

  const find = (program: string) => path.map((folder) => join(folder, program)).find(existsSync);
  if (find('rustup')) {
    env.RUSTUP_HOME = environment.RUSTUP_HOME ?? join(home, '.rustup');
    for (const part of partsOf(env.RUSTUP_HOME, /^(toolchains|settings\.toml)$/)) visible.add(part);
  }
  for (const name of ['PYENV_VERSION', 'RUSTUP_TOOLCHAIN', 'JAVA_HOME']) {
    if (environment[name]) env[name] = environment[name];
  }
  const node = find('node');
  const nodePrefix = node && dirname(dirname(realpathSync(node)));
  // Native addons build against these headers, which node-gyp would otherwise download.
  if (nodePrefix && existsSync(join(nodePrefix, 'include/node'))) env.npm_package_config_node_gyp_nodedir = nodePrefix;

  const present = [...visible].filter(existsSync);
  // A folder may be seen under another name, as /usr/lib is under /lib.
  const masked = present.flatMap((folder) => {
    const real = realpathSync(folder);
    return secret.filter((path) => isWithin(path, real)).map((path) => folder + path.slice(real.length));
  });
  return { visible: present, masked, links, path, env, find };
}
