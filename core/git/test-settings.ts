// The parts that bear on the tests, in files that are mostly about something else.
import { basename } from 'node:path/posix';
import { parse as parseToml } from 'smol-toml';

type Keys = Map<string, unknown>;

/** A dot inside a key is escaped, so that a key called "scripts.test" cannot stand in for the script. */
function flatten(value: unknown, at = '', keys: Keys = new Map()): Keys {
  if (typeof value !== 'object' || value === null || Array.isArray(value) || at.length > 200)
    return keys.set(at, value);
  for (const [key, inner] of Object.entries(value))
    flatten(inner, `${at && `${at}.`}${key.replaceAll('.', '\\.')}`, keys);
  return keys;
}

const anyOf = (...patterns: RegExp[]) => new RegExp(`^(${patterns.map(({ source }) => source).join('|')})`);

const MANIFESTS = new Map<string, { parse: (text: string) => unknown; keys: RegExp }>([
  [
    'package.json',
    {
      parse: JSON.parse,
      keys: anyOf(
        // Besides the tests, every script that an install runs.
        /scripts\.((pre|post)?(test|install|prepare|dependencies$)|prepublish$|pnpm:)/,
        /(jest|mocha|ava|vitest|tap|nyc|c8|workspaces|config|wireit\.test)(\.|$)/,
      ),
    },
  ],
  ['composer.json', { parse: JSON.parse, keys: /^scripts\.test/ }],
  [
    'pyproject.toml',
    { parse: parseToml, keys: /^(tool\.(pytest|tox|coverage|hatch\.envs)|project\.entry-points\.pytest11)\b/ },
  ],
  [
    'Cargo.toml',
    {
      parse: parseToml,
      keys: /^(test|package\.autotests|lib\.(test|doctest|harness)|profile\.test|workspace\.(default-members|exclude))\b/,
    },
  ],
]);

/** A dependency that is an alias, a folder or an address, and so can put any program in the test runner's place. */
const isSubstitute = (name: string, value: unknown) =>
  /^(\w*[dD]ependencies|overrides|resolutions|pnpm\.overrides)\./.test(name) &&
  /^(?!workspace:[\d*^~]|catalog:).*[:/]/.test(String(value));

function readKeys(parse: (text: string) => unknown, content: Buffer | undefined): Keys | undefined {
  try {
    return content ? flatten(parse(new TextDecoder().decode(content))) : new Map();
  } catch {
    return undefined;
  }
}

const namesIn = (command: unknown): string[] => String(command ?? '').match(/[\w:.*-]+/g) ?? [];

/** The test keys in each version of a manifest, missing where it cannot be read; nothing for any other file. */
export function testKeysOf(
  path: string,
  versions: (Buffer | undefined)[],
  commands: readonly string[],
): (Keys | undefined)[] | undefined {
  const manifest = MANIFESTS.get(basename(path));
  if (!manifest) return undefined;
  const all = versions.map((content) => readKeys(manifest.parse, content));
  const names = [...new Set(all.flatMap((keys) => [...(keys?.keys() ?? [])]))];
  const runBy = (words: string[]) =>
    names.filter((name) => {
      const script = /^scripts\.(.*)/.exec(name)?.[1]?.replaceAll('\\.', '.');
      return words.some((word) =>
        word.includes('*')
          ? word.length > 2 && script?.startsWith(word.replace(/\*.*/, ''))
          : [word, `pre${word}`, `post${word}`].includes(script ?? ''),
      );
    });
  // A script that a test command or a test script runs is a test script too.
  const chosen = new Set([...names.filter((name) => manifest.keys.test(name)), ...runBy(commands.flatMap(namesIn))]);
  for (const name of chosen) {
    if (!name.startsWith('scripts.')) continue;
    for (const other of runBy(all.flatMap((keys) => namesIn(keys?.get(name))))) chosen.add(other);
  }
  const bears = ([name, value]: [string, unknown]) => chosen.has(name) || isSubstitute(name, value);
  return all.map((keys) => keys && new Map([...keys].filter(bears)));
}

const SECTIONED: [file: RegExp, opens: RegExp, forTests: RegExp][] = [
  [/(^|\/)setup\.cfg$/, /^\[/, /^\[(tool:pytest|pytest|tox|testenv|coverage|aliases)/],
  [
    /(^|\/)pnpm-workspace\.yaml$/,
    /^[^\s#-]/,
    /^["']?(packages|scriptShell|nodeOptions|pnpmfile|enablePrePostScripts)\b/,
  ],
  [/\.rs$/, /^(#!?\[(cfg\(.*|\w+::)?\btest\b|\}|\w.*;$)/, /^#/],
  [
    /(^|\/)(GNUm|[Mm])akefile$/,
    /^[^\t#]/,
    /^[^:=]*(test|check)|^\s*(export\s+|override\s+)?(\.?SHELL|MAKEFLAGS|\.IGNORE|\.ONESHELL|-?include|if|else|endif|define)/i,
  ],
];

const targetsOf = ([line = '']: string[]) => namesIn(/^([^\t#=:][^=:]*):(?!:?=)/.exec(line)?.[1]);

/** The lines about tests in a file that is made of sections or rules; nothing for any other file. */
export function testLinesOf(path: string, text: string, commands: readonly string[]): string[] | undefined {
  const [, opens, forTests] = SECTIONED.find(([file]) => file.test(path)) ?? [];
  if (!opens || !forTests) return undefined;
  const sections: string[][] = [];
  for (const line of text.split(/\r?\n/)) {
    if (opens.test(line)) sections.push([]);
    sections.at(-1)?.push(line);
  }
  const chosen = new Set(sections.filter(([line = '']) => forTests.test(line)));
  if (/akefile$/.test(path)) {
    // A rule that a test command or a test's rule names is a test's rule too.
    const rules = sections.map((section) => ({ section, targets: targetsOf(section) }));
    const follow = (lines: readonly string[]) => {
      const named = new Set(lines.flatMap((line) => namesIn(line.replaceAll(':', ' ')).concat(namesIn(line))));
      for (const { section, targets } of rules) if (targets.some((name) => named.has(name))) chosen.add(section);
    };
    follow(commands);
    for (const section of chosen) follow(section.filter((line) => !line.startsWith('#')));
  }
  return sections.filter((section) => chosen.has(section)).flat();
}

/** The files at a repository's top that say what its test commands run. */
export const RUNNER_FILES = ['package.json', 'GNUmakefile', 'makefile', 'Makefile'];

/** The commands that one of those files runs for the tests. */
export function testCommandsOf(path: string, content: Buffer, commands: readonly string[]): string[] {
  const recipes = testLinesOf(path, content.toString(), commands)?.flatMap(
    (line) => /^\t[\s@+-]*(.*)/.exec(line)?.[1] ?? [],
  );
  const [keys = []] = testKeysOf(path, [content], commands) ?? [];
  return recipes ?? [...keys].flatMap(([name, value]) => (name.startsWith('scripts.') ? String(value) : []));
}
