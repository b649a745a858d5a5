import { type Files, textOf } from './files.ts';
import { nodeInstall, nodeTest } from './node.ts';
import { pythonInstall, pythonTest } from './python.ts';
import { type Has, wordsOf } from './shell.ts';

async function makeTest(files: Files, names: readonly string[]): Promise<string | undefined> {
  const name = ['GNUmakefile', 'makefile', 'Makefile'].find((candidate) => names.includes(candidate));
  const text = name ? await textOf(files, name) : '';
  const targets = [...text.matchAll(/^([\w. -]+)::?(?![:=])/gm)].flatMap((rule) => String(rule[1]).split(' '));
  const target = ['test', 'tests', 'check'].find((candidate) => targets.includes(candidate));
  return target && `make ${target}`;
}

/** `go test` passes where there is nothing to run. */
async function goTest(files: Files, names: readonly string[]): Promise<string | undefined> {
  const tested = names.includes('go.mod') && (await files.list(true)).some((path) => path.endsWith('_test.go'));
  return tested ? 'go test ./...' : undefined;
}

const hasRustTests = (source: string) =>
  /^\s*#\[(\w+::)*(\w*test|test_case)\b/m.test(source) ||
  // Every other fence opens an example, which is a test unless it is marked as something else.
  source
    .matchAll(/^\s*\/\/[/!]\s*```(.*)$/gm)
    .some(([, mark = ''], at) => at % 2 === 0 && /^(rust)?$/.test(mark.trim()));

/** So does `cargo test`. */
async function cargoTest(files: Files, names: readonly string[]): Promise<string | undefined> {
  for (const path of names.includes('Cargo.toml') ? await files.list(true) : []) {
    if (!path.endsWith('.rs')) continue;
    if (/(^|\/)tests\//.test(path) || hasRustTests(await textOf(files, path))) return 'cargo test --workspace';
  }
}

/** The command that runs a branch's tests, if it has any. */
export async function detectTests(files: Files): Promise<string | undefined> {
  const names = await files.list();
  return (
    (await nodeTest(files, names)) ??
    (await pythonTest(files, names, 'declared')) ??
    (await goTest(files, names)) ??
    (await cargoTest(files, names)) ??
    (await makeTest(files, names)) ??
    (await pythonTest(files, names, 'by_layout'))
  );
}

/**
 * The install step for the toolchains that a test command names, if they have anything to install.
 * It is read from the tree under test, as a release may bring its first dependency or drop its lock file.
 */
export async function detectInstall(files: Files, test: string, has: Has): Promise<string | undefined> {
  const names = await files.list();
  const words = wordsOf(test);
  const uses = (...programs: string[]) => programs.some((program) => words.includes(program));
  const steps = [
    uses('npm', 'npx', 'pnpm', 'yarn', 'node') && (await nodeInstall(files, names, words)),
    uses('python', 'python3', 'pytest', 'uv') && (await pythonInstall(files, names, words, has)),
    uses('go') &&
      /^\s*require\b/m.test(await textOf(files, 'go.mod')) &&
      !names.includes('vendor') &&
      'go mod download',
    uses('cargo') && names.includes('Cargo.toml') && `cargo fetch${names.includes('Cargo.lock') ? ' --locked' : ''}`,
  ];
  return steps.filter(Boolean).join(' && ') || undefined;
}
