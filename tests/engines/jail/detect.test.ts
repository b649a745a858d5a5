import { expect, test } from 'vitest';
import { detectInstall, detectTests } from '../../../core/jail/detect.ts';
import { isLockFile, namesOperatorsIndex } from '../../../core/jail/locks.ts';
import { failingPart } from '../../../core/jail/log.ts';

type Tree = Record<string, string | object>;

const branch = (tree: Tree) => ({
  list: async (deep = false) => Object.keys(tree).map((path) => (deep ? path : String(path.split('/')[0]))),
  read: async (path: string) => (typeof tree[path] === 'object' ? JSON.stringify(tree[path]) : tree[path]),
});
const tested = (more = {}) => ({
  'package.json': { scripts: { test: 'mocha' }, devDependencies: { a: '1' }, ...more },
});
const placeholder = { 'package.json': { scripts: { test: 'echo "Error: no test specified" && exit 1' } } };

test.each<[string, Tree, string | undefined]>([
  ['npm', tested(), 'npm test'],
  ['a manifest with a BOM and CRLF', { 'package.json': '\uFEFF{"scripts":\r\n{"test":"tap"}}' }, 'npm test'],
  ['pnpm', { ...tested(), 'pnpm-lock.yaml': '' }, 'pnpm test'],
  ['yarn', { ...tested(), 'yarn.lock': '' }, 'yarn test'],
  ['a pinned installer', { ...tested({ packageManager: 'pnpm@9.1.0+sha1.ab' }), 'yarn.lock': '' }, 'pnpm test'],
  ['a pnpm workspace', { 'package.json': {}, 'pnpm-workspace.yaml': '' }, 'pnpm --recursive run "/^test$/"'],
  [
    'an npm workspace with one untested package',
    {
      'package.json': { workspaces: ['./p/*'] },
      'p/docs/package.json': {},
      'p/a/package.json': tested()['package.json'],
    },
    'npm test --workspaces --if-present',
  ],
  [
    'an npm workspace with tests only outside it',
    {
      'package.json': { workspaces: ['p/*', '!p/a'] },
      'p/docs/package.json': {},
      'p/a/package.json': tested()['package.json'],
    },
    undefined,
  ],
  ['a script that is `true`', { 'package.json': { scripts: { test: 'true' } } }, undefined],
  ["npm's placeholder", placeholder, undefined],
  ['a script that only prints', { 'package.json': { scripts: { test: 'echo none; exit 0' } } }, undefined],
  ['the placeholder beside Go', { ...placeholder, 'go.mod': '', 'a/a_test.go': '' }, 'go test ./...'],
  ['Go with no test files', { 'go.mod': '', 'a.go': '' }, undefined],
  ['a manifest that does not parse', { 'package.json': '{' }, undefined],
  ['pytest', { 'pyproject.toml': '[tool.pytest.ini_options]', Makefile: 'test:' }, 'python -m pytest'],
  ['Python tests by their place', { 'setup.py': '', 'tests/test_a.py': '' }, 'python -m pytest'],
  ['Python with no tests', { 'setup.py': '' }, undefined],
  ['cargo', { 'Cargo.toml': '', 'src/lib.rs': 'mod t {\n  #[tokio::test]\n' }, 'cargo test --workspace'],
  [
    'cargo with an example',
    { 'Cargo.toml': '', 'src/lib.rs': '/// ```\n/// f();\n/// ```\n' },
    'cargo test --workspace',
  ],
  ['cargo with no tests', { 'Cargo.toml': '', 'src/lib.rs': '/// ```text\n/// f\n/// ```\nfn f() {}\n' }, undefined],
  ['make', { Makefile: '.PHONY: test\r\nall check: a.o\r\n' }, 'make check'],
  ['a Makefile with no such target', { Makefile: 'test := 1\nall:\n' }, undefined],
])('the tests of %s', async (_name, tree, command) => {
  expect(await detectTests(branch(tree))).toBe(command);
});

const pyproject = `[project.optional-dependencies]\ntest = ["a"]\n[dependency-groups]\nb = ["b>=1; os_name=='posix'"]\ntest = [{include-group = "b"}]`;

test.each<[string, Tree, string, string | undefined]>([
  ['nothing to install', { 'package.json': { scripts: { test: 'node t.js' } } }, 'npm test', undefined],
  ['a command that names no toolchain', tested(), 'true', undefined],
  ['a lock file', { ...tested(), 'package-lock.json': '' }, 'node --test', 'npm ci'],
  ['no lock file', tested(), 'npm test', 'npm install'],
  [
    'yarn',
    { ...tested(), 'yarn.lock': '' },
    'yarn test',
    'npm install --global yarn@1 && yarn install --frozen-lockfile',
  ],
  [
    "an older pnpm's lock file",
    { ...tested(), 'pnpm-lock.yaml': "lockfileVersion: '6.0'" },
    'pnpm test',
    'npm install --global pnpm@8 && pnpm install --frozen-lockfile',
  ],
  [
    'a pinned yarn',
    { ...tested({ packageManager: 'yarn@4.1.0' }), 'yarn.lock': '' },
    'yarn test',
    'npm install --global @yarnpkg/cli-dist@4.1.0 && yarn install --immutable',
  ],
  [
    'uv',
    { 'pyproject.toml': pyproject, 'uv.lock': '' },
    'python -m pytest',
    expect.stringContaining('uv sync --frozen --group test --extra test'),
  ],
  [
    'pip',
    { 'pyproject.toml': pyproject, 'requirements/dev.txt': '' },
    'python -m pytest',
    expect.stringContaining(`--editable '.[test]' -r requirements/dev.txt 'b>=1; os_name=='\\''posix'\\''' pytest`),
  ],
  ['Go', { 'go.mod': 'require a v1' }, 'go test ./...', 'go mod download'],
  ['cargo', { 'Cargo.toml': '', 'Cargo.lock': '' }, 'cargo test', 'cargo fetch --locked'],
])('the install step with %s', async (_name, tree, command, install) => {
  expect(await detectInstall(branch(tree), command, () => true)).toEqual(install);
});

test('lock files are known by name, in any folder', () => {
  expect(['a/b/yarn.lock', 'go.sum', 'package.json', 'constructor'].map(isLockFile)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test.each(['  1 failing', '=== FAILURES ===', 'not ok 7 - adds', '--- FAIL: TestAdd (0.00s)', 'failures:'])(
  'the failing part starts near "%s" and keeps the closing count',
  (opening) => {
    const noise = (word: string) => Array.from({ length: 500 }, (_, n) => `${word} handles an error ${n}`);
    const part = failingPart([...noise('ok'), opening, 'expected 2', ...noise('at'), '1 of 501'].join('\n'));
    expect(part).toContain(`${opening}\nexpected 2`);
    expect(part).toMatch(/1 of 501$/);
    expect(part.split('\n').length).toBeLessThan(100);
  },
);

test("a regenerated uv.lock may name the operator's index only if the project's did", () => {
  const lock = (origin) => `source = { registry = "${origin}/simple" }`;
  const [usual, mirrored] = [lock('https://index.example'), lock('https://mirror.example')];
  const settings = { UV_INDEX: 'ours=https://mirror.example/simple' };
  expect(namesOperatorsIndex(Buffer.from(mirrored), usual, settings)).toBe(true);
  expect(namesOperatorsIndex(Buffer.from(mirrored), mirrored, settings)).toBe(false);
  expect(namesOperatorsIndex(Buffer.from(usual), usual, settings)).toBe(false);
});
