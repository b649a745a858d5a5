import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';
import { type Files, parsedOrEmpty, textOf } from './files.ts';
import { type Has, quote } from './shell.ts';

const groups = z.record(z.string(), z.array(z.unknown())).catch({});
const pyprojectSchema = z.object({
  project: z.object({ 'optional-dependencies': groups }).optional().catch(undefined),
  'build-system': z.unknown().optional(),
  'dependency-groups': groups,
});
const include = z.object({ 'include-group': z.string() });

/** What projects call the dependencies of their tests, the narrowest first. */
const TEST_GROUPS = ['test', 'tests', 'testing', 'dev'];
const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'tox.ini', 'requirements.txt'];
const requirementFiles = (group: string) => [
  `requirements-${group}.txt`,
  `requirements_${group}.txt`,
  `${group}-requirements.txt`,
  `${group}_requirements.txt`,
  `requirements/${group}.txt`,
];

/** A project declares pytest in its manifests, or just keeps its tests where pytest looks. */
export async function pythonTest(files: Files, names: readonly string[], evidence: 'declared' | 'by_layout') {
  const manifests = names.filter((name) => MANIFESTS.includes(name) || /requirements.*\.txt$/.test(name));
  const found =
    evidence === 'declared'
      ? names.some((name) => ['pytest.ini', 'pytest.toml', 'conftest.py'].includes(name)) ||
        (await Promise.all(manifests.map((name) => textOf(files, name)))).some((text) => /\bpytest\b/.test(text))
      : names.some((name) => /^(test_.*|.*_test)\.py$/.test(name)) ||
        (names.some((name) => /^tests?$/.test(name)) && (manifests.length > 0 || names.some((n) => n.endsWith('.py'))));
  return found ? 'python -m pytest' : undefined;
}

function membersOf(all: Record<string, unknown[]>, group: string, seen = new Set<string>()): string[] {
  if (seen.has(group)) return [];
  seen.add(group);
  return (all[group] ?? []).flatMap((member) => {
    const included = include.safeParse(member).data?.['include-group'];
    return included ? membersOf(all, included, seen) : typeof member === 'string' ? [member] : [];
  });
}

async function firstPresent(files: Files, paths: string[]): Promise<string | undefined> {
  for (const path of paths) if ((await files.read(path)) !== undefined) return path;
}

export async function pythonInstall(files: Files, names: readonly string[], words: readonly string[], has: Has) {
  const pyproject = pyprojectSchema.parse(parsedOrEmpty(parseToml, await textOf(files, 'pyproject.toml')));
  const setup = (await textOf(files, 'setup.py')) + (await textOf(files, 'setup.cfg'));
  const declaresExtra = (name: string) =>
    name in (pyproject.project?.['optional-dependencies'] ?? {}) ||
    (setup.includes('extras_require') && new RegExp(`['"]${name}['"] *:|^${name} *=`, 'm').test(setup));
  const listed = await firstPresent(files, TEST_GROUPS.flatMap(requirementFiles));
  const narrowest = TEST_GROUPS.find((name) => name in pyproject['dependency-groups'] || declaresExtra(name));
  const group = narrowest && narrowest in pyproject['dependency-groups'] ? narrowest : undefined;
  const extra = narrowest && declaresExtra(narrowest) ? narrowest : undefined;
  const pytest = words.includes('pytest');

  if (words.includes('uv') || (names.includes('uv.lock') && has('uv'))) {
    const flags = [names.includes('uv.lock') && '--frozen', group && `--group ${group}`, extra && `--extra ${extra}`];
    const sync = ['uv sync', ...flags].filter(Boolean).join(' ');
    return pytest ? `${sync} && uv pip install --python ~/venv pytest` : sync;
  }

  const isPackage = pyproject.project || pyproject['build-system'] || names.includes('setup.py');
  const wanted = [
    ...(isPackage ? ['--editable', extra ? `.[${extra}]` : '.'] : []),
    ...[names.includes('requirements.txt') && 'requirements.txt', listed].flatMap((path) => (path ? ['-r', path] : [])),
    ...(group ? membersOf(pyproject['dependency-groups'], group) : []),
    ...(pytest ? ['pytest'] : []),
  ].map(quote);
  const steps = ['python3 -m venv --system-site-packages --without-pip ~/venv', 'hash -r'];
  if (wanted.length === 0) return has('python') || !words.includes('python') ? undefined : steps[0];
  // What this machine's Python already has needs no registry, so that is tried first. If the registry fails too,
  // this machine's build backend is tried whatever its version.
  const offline = 'get --no-index --no-build-isolation';
  steps.push(
    '{ python -c "import pip" 2>/dev/null || python -m ensurepip; }',
    `get() { python -m pip install ${[...new Set(wanted)].join(' ')} "$@"; }`,
    `{ ${offline} --check-build-dependencies >/dev/null 2>&1 || get || ${offline}; }`,
  );
  // This machine's own pytest command would not see what was installed for the project.
  if (pytest && !words.includes('-m')) {
    steps.push(`printf '#!/bin/sh\\nexec python -m pytest "$@"\\n' >~/venv/bin/pytest`, 'chmod +x ~/venv/bin/pytest');
  }
  return steps.join(' && ');
}
