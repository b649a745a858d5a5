import { basename } from 'node:path/posix';
import { parse as parseToml } from 'smol-toml';

const TESTS = [
  /(^|\/)(t|tests?|testing|specs?|__tests__|__mocks__|__snapshots__|testdata|test[-_]\w+|\w+[-_]tests?|e2e|cypress)\//i,
  /(^|[/._-])(tests?|specs?|test-d|tst)\.[^/]+$|(^|\/)tests?[-_][^/]+$|(^|\/)(run[-_]?)?tests?(\.\w+)?$|\.(snap|t|bats)$/i,
  /[a-z\d](Tests?|Spec)\.\w+$/,
];
const CONFIGURATION = [
  // These would be found in place of the test runner.
  /(^|\/)node_modules\/|^(pytest|unittest|(site|user)customize)(\.py$|\/)/,
  /(^|\/)(jest|vitest|vite|karma|playwright|cypress|ava|wdio|web-test-runner)[.-](config|conf|workspace|setup)\b[^/]*$/,
  /(^|\/)(\.(mocharc|nycrc|c8rc|taprc|coveragerc|rspec|npmrc|yarnrc|pnpmfile)[^/]*|mocha\.opts|setupTests\.\w+)$/,
  /(^|\/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|phpunit\.xml[^/]*|nextest\.toml|\.cargo\/config[^/]*)$/,
];
const CI = [
  /^\.(github|gitea|forgejo)\/(workflows|actions)\/|^(\.?ci|\.circleci|\.buildkite|\.woodpecker|\.gitlab\/ci)\//,
  /(^|\/)(\.(gitlab-ci|travis|drone|woodpecker|cirrus)|\.?appveyor|azure-pipelines|bitbucket-pipelines)\.ya?ml$|(^|\/)Jenkinsfile$/,
];

/** The scripts that a command line runs, as opposed to the files that it hands them. */
const scriptsIn = (command: string) =>
  command
    .matchAll(
      /(?:^|[;&|(])\s*(?:\w+=\S*\s+)*(?:(?:node|tsx|bun|sh|bash|python[\d.]*|ruby|perl)\s+(?:-\S+\s+)*)?["']?(?:\.\/)?([^\s;&|)"']+)/gm,
    )
    .map(([, script]) => script);

/** Whether a whole file belongs to the tests, their configuration or CI. */
export const isTestFile = (path: string, testCommands: readonly string[]): boolean =>
  [...TESTS, ...CONFIGURATION, ...CI].some((pattern) => pattern.test(path)) ||
  testCommands.some((command) => scriptsIn(command).some((script) => script === path));

type Keys = Map<string, unknown>;

function flatten(value: unknown, at = '', keys: Keys = new Map()): Keys {
  if (typeof value !== 'object' || value === null || Array.isArray(value) || at.length > 200)
    return keys.set(at, value);
  for (const [key, inner] of Object.entries(value)) flatten(inner, at ? `${at}.${key}` : key, keys);
  return keys;
}

const MANIFESTS = new Map<string, { parse: (text: string) => unknown; keys: RegExp }>([
  [
    'package.json',
    {
      parse: JSON.parse,
      keys: /^(scripts\.(pre|post)?(test|install|prepare)|(jest|mocha|ava|vitest|tap|nyc|c8|workspaces|config)(\.|$))/,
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

function readKeys(parse: (text: string) => unknown, content: Buffer | undefined): Keys | undefined {
  try {
    return content ? flatten(parse(new TextDecoder().decode(content))) : new Map();
  } catch {
    return undefined;
  }
}

/** The test keys in each version of a manifest, missing where it cannot be read; nothing for any other file. */
export function testKeysOf(path: string, versions: (Buffer | undefined)[]): (Keys | undefined)[] | undefined {
  const manifest = MANIFESTS.get(basename(path));
  if (!manifest) return undefined;
  const all = versions.map((content) => readKeys(manifest.parse, content));
  const names = new Set(all.flatMap((keys) => [...(keys?.keys() ?? [])]));
  const chosen = new Set(names.values().filter((name) => manifest.keys.test(name)));
  // A script that a test script runs is a test script too.
  for (const name of chosen) {
    if (!name.startsWith('scripts.')) continue;
    const words = all.flatMap((keys) => String(keys?.get(name) ?? '').match(/[\w:.*-]+/g) ?? []);
    for (const other of names) {
      const script = /^scripts\.(.*)/.exec(other)?.[1];
      const runs = (word: string) =>
        word.includes('*')
          ? word.length > 2 && script?.startsWith(word.replace(/\*.*/, ''))
          : [word, `pre${word}`, `post${word}`].includes(script ?? '');
      if (words.some(runs)) chosen.add(other);
    }
  }
  return all.map((keys) => keys && new Map([...keys].filter(([name]) => chosen.has(name))));
}

/** The commands that a package's test scripts run. */
export function testScriptsOf(manifest: Buffer | undefined): string[] {
  const [keys = []] = testKeysOf('package.json', [manifest]) ?? [];
  return [...keys].flatMap(([name, value]) => (/^scripts\./.test(name) && typeof value === 'string' ? [value] : []));
}

const SECTIONED: [file: RegExp, opens: RegExp, forTests: RegExp][] = [
  [/(^|\/)setup\.cfg$/, /^\[/, /^\[(tool:pytest|pytest|tox|testenv|coverage|aliases)/],
  [
    /(^|\/)(GNUm|[Mm])akefile$/,
    /^[^\t#]/,
    /^[^:=]*(test|check)|^\s*(export\s+|override\s+)?(\.?SHELL|MAKEFLAGS|\.IGNORE|\.ONESHELL|-?include|if|else|endif|define)/i,
  ],
];

/** The lines about tests in a file that is made of sections or rules; nothing for any other file. */
export function testLinesOf(path: string, text: string): string[] | undefined {
  const [, opens, forTests] = SECTIONED.find(([file]) => file.test(path)) ?? [];
  if (!opens || !forTests) return undefined;
  let inside = false;
  return text.split(/\r?\n/).filter((line) => {
    if (opens.test(line)) inside = forTests.test(line);
    return inside;
  });
}
