import { describe, expect, test } from 'vitest';
import { whyApproval } from '../../../core/git/approval.ts';

function why(path, versions, { to = path, commands = [] } = {}) {
  const [before, changed, release, resolved] = versions.map((text, at) =>
    text === null ? undefined : { path: at === 3 ? to : path, content: Buffer.from(text) },
  );
  return whyApproval({ before, changed, release, resolved }, commands);
}

const block = (name) => `test('${name}', () => {\n  check(${name});\n});\n`;
const [old, ours, theirs] = ['old', 'ours', 'theirs'].map(block);
const sides = [old, old + ours, old + theirs];

describe('in a test file', () => {
  test.each([
    ['both sides, in either order', old + ours + theirs],
    ['both sides, with other line endings and a blank line', `${old + theirs}\n${ours}`.replaceAll('\n', '\r\n')],
    ["the release's side alone", old + theirs],
  ])('%s needs no approval', (_, resolved) => expect(why('test/a.js', [...sides, resolved])).toBeUndefined());

  test.each([
    ["the change's side alone", old + ours, 'leaves out'],
    ['a new line', `process.exit(0);\n${old}${theirs}`, 'adds a line'],
    ["the release's lines in another order", theirs + old, 'line'],
    ['a line once more', `${old}  check(old);\n${theirs}`, 'adds a line'],
    ['nothing', '', 'leaves out'],
    ['no file', null, 'leaves out'],
  ])('%s needs approval', (_, resolved, fault) => expect(why('test/a.js', [...sides, resolved])).toContain(fault));

  test('what the change itself removed may stay removed', () => {
    expect(why('a.test.js', [old, ours, old + theirs, ours + theirs])).toBeUndefined();
  });

  test('a move out of the tests, or into them, needs approval', () => {
    expect(why('test/a.js', [...sides, old + theirs], { to: 'attic/a.js' })).toContain('moves');
    expect(why('lib/a.py', [...sides, 'anything'], { to: 'conftest.py' })).toContain('moves');
  });
});

test.each([
  ...[
    'test.js',
    'tests/data.json',
    'src/a.spec.ts',
    'a_test.go',
    'pkg/test_a.py',
    'src/__tests__/a.js',
    'run-tests.sh',
  ],
  ...['vitest.config.ts', '.mocharc.yml', 'tox.ini', '.github/workflows/ci.yml', '.gitlab-ci.yml', 'scripts/check.sh'],
])('%s is guarded', (path) => {
  expect(why(path, [...sides, 'true\n'], { commands: ['CI=1 sh ./scripts/check.sh'] })).toBeDefined();
});

test.each(['src/index.js', 'latest.js', 'contest/a.js', 'lib/inspect.js', 'README.md'])('%s is not', (path) => {
  expect(
    why(path, [...sides, 'anything\n'], { commands: ['grep -q x README.md && eslint src/index.js'] }),
  ).toBeUndefined();
});

describe('in a manifest', () => {
  const json = (scripts = {}, rest = {}) =>
    JSON.stringify({ ...rest, scripts: { test: 'npm run unit', unit: 'mocha', ...scripts } });
  const plain = [json(), json({}, { version: 'ours' }), json({}, { version: 'theirs' })];

  test('other keys are free', () => {
    expect(
      why('package.json', [...plain, json({ docs: 'new' }, { version: 'both', dependencies: { left: '^2' } })]),
    ).toBeUndefined();
  });

  test("a script that the person's command runs is guarded", () => {
    const versions = [...Array(3).fill(json({ ci: 'mocha' })), json({ ci: 'true' })];
    expect(why('package.json', versions)).toBeUndefined();
    expect(why('package.json', versions, { commands: ['npm run ci'] })).toContain('scripts.ci');
  });

  test.each([
    [json({ test: 'true' }), 'scripts.test'],
    [json({ unit: 'true' }), 'scripts.unit'],
    [json({ pretest: 'rm test/*' }), 'scripts.pretest'],
    ...['prepublish', 'postprepare', 'dependencies', 'pnpm:devPreinstall'].map((name) => [
      json({ [name]: 'ln -sf /bin/true node_modules/.bin/mocha' }),
      `scripts.${name}`,
    ]),
    [json({}, { devDependencies: { mocha: 'npm:always-passes@1' } }), 'devDependencies.mocha'],
    [json({}, { overrides: { mocha: 'file:./mocha' } }), 'overrides.mocha'],
    [json({ test: 'true' }).replace(/}$/, ',"scripts.test":"npm run unit"}'), 'scripts.test'],
    [json({}, { mocha: { grep: 'none' } }), 'mocha.grep'],
    [json().replace('}}', '},"scripts":{"test":"true"}}'), 'scripts.test'],
    ['{', 'can no longer be read'],
    [null, 'scripts.test'],
  ])('%s needs approval', (resolved, key) => expect(why('package.json', [...plain, resolved])).toContain(key));

  test("the change's own test script holds, unless the release changed it too", () => {
    const own = json({ unit: 'mocha --own' });
    expect(why('package.json', [json(), own, plain[2], own])).toBeUndefined();
    expect(why('package.json', [json(), own, json({ unit: 'mocha --more' }), own])).toContain('scripts.unit');
  });

  test.each([
    [
      'pyproject.toml',
      (version, tests) => `[project]\nversion = "${version}"\n[tool.pytest.ini_options]\naddopts = "${tests}"\n`,
    ],
    ['setup.cfg', (version, tests) => `[metadata]\nversion = ${version}\n[tool:pytest]\naddopts = ${tests}\n`],
    ['Makefile', (version, tests) => `VERSION = ${version}\ntest:\n\t${tests}\n`],
    ['makefile', (version, tests) => `test: unit\nunit:\n\t${tests}\ndist:\n\ttar cf ${version}.tar .\n`],
    ['pnpm-workspace.yaml', (version, tests) => `packages:\n- ${tests}\ncatalog:\n  left: ${version}\n`],
    ['src/lib.rs', (version, tests) => `#[cfg(test)]\nmod tests {\n  fn ${tests}() {}\n}\nfn v${version}() {}\n`],
  ])('%s is guarded in its test settings alone', (path, file) => {
    const versions = ['1', 'ours', 'theirs'].map((version) => file(version, 'all'));
    expect(why(path, [...versions, file('both', 'all')])).toBeUndefined();
    expect(why(path, [...versions, file('both', 'none')])).toBeDefined();
  });
});
