import { parse as parseToml } from 'smol-toml';
import { parseRepo } from './address.ts';
import type { Repository } from './repository.ts';

const at = (value: unknown, path: string): unknown =>
  path.split('.').reduce((inner, key) => (inner as Record<string, unknown> | undefined)?.[key], value);

/** Of a package's labelled links, those to its source, then its home page. */
function sourceLinks(links: unknown): unknown[] {
  const entries = Object.entries(links ?? {});
  return [/source|repo|code|git/i, /home/i].flatMap((label) =>
    entries.filter(([key]) => label.test(key)).map(([, url]) => url),
  );
}

const NPM_HOSTS: Record<string, string> = { github: 'github.com', gitlab: 'gitlab.com', bitbucket: 'bitbucket.org' };
const fromNpm = (value: unknown) =>
  typeof value === 'string'
    ? value.replace(/^(github|gitlab|bitbucket):/, (_, host: string) => `https://${NPM_HOSTS[host]}/`)
    : value;

const READERS: Record<string, (text: string) => { name: unknown; links: unknown[] }> = {
  'package.json': (text) => {
    const json: unknown = JSON.parse(text);
    return { name: at(json, 'name'), links: [at(json, 'repository.url'), at(json, 'repository')].map(fromNpm) };
  },
  'pyproject.toml': (text) => {
    const toml = parseToml(text);
    const links = ['project.urls', 'tool.poetry', 'tool.poetry.urls'].flatMap((key) => sourceLinks(at(toml, key)));
    return { name: at(toml, 'project.name') ?? at(toml, 'tool.poetry.name'), links };
  },
  'Cargo.toml': (text) => {
    const toml = parseToml(text);
    return {
      name: at(toml, 'package.name'),
      links: [at(toml, 'package.repository'), at(toml, 'workspace.package.repository')],
    };
  },
  'composer.json': (text) => {
    const json: unknown = JSON.parse(text);
    return { name: at(json, 'name'), links: [at(json, 'support.source')] };
  },
  'go.mod': (text) => {
    const module = /^module\s+"?([^\s"]+)/m.exec(text)?.[1];
    return { name: undefined, links: [module?.includes('.') && `https://${module.replace(/\/v\d+$/, '')}`] };
  },
  'setup.cfg': assignments,
  'setup.py': assignments,
};

function assignments(text: string) {
  const pairs = text.matchAll(/^[ \t]*["']?([\w ]{1,40}?)["']?[ \t]*[=:][ \t]*["']?([^\s"',]+)/gm);
  const values = Object.fromEntries(
    pairs
      .map(([, key = '', value]) => [key, value])
      .toArray()
      .reverse(),
  );
  return { name: values.name, links: [...sourceLinks(values), values.url].filter((link) => /^http/.test(link ?? '')) };
}

/** Gives nothing for what cannot be read: a manifest is only a hint. */
function attempt<T>(read: () => T): T[] {
  try {
    return [read()];
  } catch {
    return [];
  }
}

/** The package's name, and the repositories that its manifests name as its source, likeliest first. */
export async function upstreamFromManifest(
  repo: Repository,
  commit: string,
): Promise<{ name?: string; urls: string[] }> {
  const read = await Promise.all(
    Object.entries(READERS).map(async ([path, reader]) => {
      const content = await repo.readFile(commit, path);
      return content ? attempt(() => reader(new TextDecoder().decode(content))) : [];
    }),
  );
  const links = read.flat().flatMap((manifest) => manifest.links.filter((link) => typeof link === 'string'));
  const addresses = links.flatMap((link) => attempt(() => parseRepo(link.replace(/#.*/, ''))));
  const urls = addresses.filter(({ path }) => path.includes('/') || links.some((link) => link.endsWith(`${path}.git`)));
  const name = read
    .flat()
    .map((manifest) => manifest.name)
    .find((each) => typeof each === 'string');
  return { name, urls: [...new Set(urls.map(({ url }) => url))] };
}
