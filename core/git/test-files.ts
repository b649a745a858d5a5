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
  /(^|\/)\.yarn\/(releases|plugins)\//,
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
