import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { getCACertificates } from 'node:tls';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';
import { limits } from '../../proto/limits.ts';
import { targetOf } from '../egress/policy.ts';
import { parsedOrEmpty } from './files.ts';
import { wordsOf } from './shell.ts';

/** What an install takes from the operator's configuration: addresses and certificates, never credentials. */
export interface Registries {
  env: Record<string, string>;
  /** By path under the jail's home. */
  files: Record<string, string>;
  /** Folders of packages on this machine. */
  folders: string[];
  /** The registries as `host:port`, which count as allowed. */
  hosts: string[];
  certificates: string[];
}

type Found = Partial<Omit<Registries, 'hosts' | 'certificates'>> & { caFile?: string };
type Ask = (program: string, ...args: string[]) => Promise<string>;

const ADDRESS = /https?:\/\/[^\s,|"]+/g;
const withoutCredentials = (text: string) => text.replace(/(https?:\/\/)[^\s/]*@/g, '$1');
const settings = z.record(z.string(), z.unknown()).catch({});
const texts = (entries: [string, unknown][]) =>
  Object.fromEntries(entries.flatMap(([key, value]) => (value && typeof value === 'string' ? [[key, value]] : [])));
const readText = (path: string) => readFile(path, 'utf8').catch(() => '');

/** The local places in a list of pip's. An index on disk keeps its files in a folder beside it. */
function foldersIn(places: string): string[] {
  const paths = wordsOf(places).map((place) => (place.startsWith('file:///') ? fileURLToPath(place) : place));
  const beside = (path: string) => (basename(path) === 'simple' ? ['../packages', '../files'] : []);
  return paths.filter(isAbsolute).flatMap((path) => ['.', ...beside(path)].map((part) => resolve(path, part)));
}

/** Each tool is asked, as it alone knows its defaults and which of its files wins. */
const readers = {
  async node(ask: Ask): Promise<Found> {
    const listed = await ask('npm', 'config', 'list', '--json');
    const config = texts(Object.entries(settings.parse(parsedOrEmpty(JSON.parse, listed))));
    const lines = Object.entries(config).filter(([key]) => /^(@[\w.-]+:)?registry$/.test(key));
    const registry = config.registry?.replace(/\/$/, '');
    return {
      env: texts([
        ['COREPACK_NPM_REGISTRY', registry],
        ['YARN_NPM_REGISTRY_SERVER', registry],
      ]),
      files: {
        '.npmrc': lines.map(([key, value]) => `${key}=${value}\n`).join(''),
        '.yarnrc': registry ? `registry "${registry}"\n` : '',
      },
      caFile: config.cafile,
    };
  },

  async python(ask: Ask, environment: NodeJS.ProcessEnv): Promise<Found> {
    const listed = await ask('python3', '-m', 'pip', 'config', 'list');
    const value = (key: string) =>
      [':env:', 'install', 'global']
        .map((section) => new RegExp(`^${section}\\.${key}='(.*)'$`, 'm').exec(listed)?.[1])
        .find(Boolean)
        ?.replaceAll('\\n', ' ')
        .trim();
    const uv = ['UV_DEFAULT_INDEX', 'UV_INDEX', 'UV_INDEX_URL', 'UV_EXTRA_INDEX_URL'];
    return {
      env: texts([
        ['PIP_INDEX_URL', value('index-url')],
        ['PIP_EXTRA_INDEX_URL', value('extra-index-url')],
        ['PIP_FIND_LINKS', value('find-links')],
        ['PIP_TRUSTED_HOST', value('trusted-host')],
        ['PIP_NO_INDEX', value('no-index')],
        ...uv.map((name): [string, unknown] => [name, environment[name]]),
      ]),
      folders: ['find-links', 'index-url', 'extra-index-url'].flatMap((key) => foldersIn(value(key) ?? '')),
      caFile: value('cert'),
    };
  },

  async go(ask: Ask): Promise<Found> {
    const listed = await ask('go', 'env', '-json', 'GOPROXY', 'GOSUMDB', 'GONOSUMDB');
    return { env: texts(Object.entries(settings.parse(parsedOrEmpty(JSON.parse, listed)))) };
  },

  async cargo(_ask: Ask, environment: NodeJS.ProcessEnv): Promise<Found> {
    const folder = environment.CARGO_HOME ?? join(environment.HOME ?? homedir(), '.cargo');
    const config = settings.parse(parsedOrEmpty(parseToml, await readText(join(folder, 'config.toml'))));
    const entry = (table: string, name: string) => settings.parse(settings.parse(config[table])[name]);
    const name = String(entry('source', 'crates-io')['replace-with']);
    const mirror = entry('source', name).registry ?? entry('registries', name).index;
    if (typeof mirror !== 'string') return {};
    const text = `source.crates-io.replace-with = "mirror"\nsource.mirror.registry = ${JSON.stringify(mirror)}\n`;
    return { files: { '.cargo/config.toml': text } };
  },
};

type Family = keyof typeof readers;
const PROGRAMS: Record<Family, RegExp> = {
  node: /^(np[mx]|pnpm|yarn|corepack)$/,
  python: /^(pip3?|uv|python3?)$/,
  go: /^go$/,
  cargo: /^cargo$/,
};

/** Gives the registries for an install command. Each family is read once, when a command first needs it. */
export function registriesOf(environment: NodeJS.ProcessEnv): (command: string) => Promise<Registries> {
  const known = new Map<Family, Promise<Found>>();
  const options = { env: environment, cwd: '/', timeout: limits.jail.configMs };
  const ask: Ask = (program, ...args) =>
    promisify(execFile)(program, args, options).then(
      ({ stdout }) => stdout,
      // A tool that is missing has no settings; one that hung is asked again next time.
      (error: { killed?: boolean }) => {
        if (error.killed) known.clear();
        return '';
      },
    );
  const read = (family: Family) => {
    const found = known.get(family) ?? readers[family](ask, environment);
    known.set(family, found);
    return found;
  };

  return async (command) => {
    const families = Object.keys(readers) as Family[];
    const named = families.filter((family) => wordsOf(command).some((word) => PROGRAMS[family].test(word)));
    const found = await Promise.all((named.length > 0 ? named : families).map(read));
    const merged = (part: 'env' | 'files'): Record<string, string> =>
      Object.fromEntries(
        found.flatMap((it) => Object.entries(it[part] ?? {})).map(([key, text]) => [key, withoutCredentials(text)]),
      );
    const [env, files] = [merged('env'), merged('files')];
    const addresses = [...Object.values(env), ...Object.values(files)].flatMap((text) => text.match(ADDRESS) ?? []);
    const targets = addresses.filter((address) => URL.canParse(address)).map((address) => targetOf(new URL(address)));
    const caFiles = [environment.SSL_CERT_FILE, environment.NODE_EXTRA_CA_CERTS, ...found.map((it) => it.caFile)];
    const bundles = await Promise.all([...new Set(caFiles)].map((path) => (path ? readText(path) : '')));
    // A CA file may hold a private key too.
    const configured = bundles.join().match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
    return {
      env,
      files,
      folders: found.flatMap((it) => it.folders ?? []),
      hosts: targets.map(({ hostname, port }) => `${hostname}:${port}`),
      certificates: [
        ...new Set([...getCACertificates(), ...getCACertificates('system'), ...configured].map((it) => it.trim())),
      ],
    };
  };
}
