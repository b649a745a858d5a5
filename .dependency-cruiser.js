import manifest from './package.json' with { type: 'json' };

const forDevelopment = Object.keys(manifest.devDependencies).filter((name) => !name.startsWith('@types/'));

/** What each top-level folder may import besides itself. */
const layers = {
  proto: [],
  core: ['proto'],
  api: ['core', 'proto'],
  activities: ['api', 'core', 'proto'],
  cli: ['api', 'core', 'proto'],
  workflows: ['proto'],
  console: ['proto'],
};

/** A module of the API imports only those before it. */
const modules = [
  ...['platform', 'database', 'vault', 'temporal'],
  ...['persons', 'usage', 'actions', 'agents', 'grants', 'connections', 'toolbox', 'jobs', 'copies'],
  ...['oauth', 'mcp', 'rest', 'web'],
];
const doors = modules.slice(modules.indexOf('oauth'));

/** Folders that may name another's types, which leave no import behind. */
const typesOnly = { workflows: 'activities', console: 'api' };

const within = (folders) => `^(${folders.join('|')})/`;
const rule = (name, from, to) => ({ name, severity: 'error', from: { path: from }, to });

export default {
  forbidden: [
    rule('no-cycles', '.', { circular: true }),
    ...Object.entries(layers).map(([folder, below]) =>
      rule(`${folder}-imports-downward`, `^${folder}/`, {
        path: within([...Object.keys(layers), 'tests']),
        pathNot: within([folder, ...below, typesOnly[folder] ?? folder]),
      }),
    ),
    ...Object.entries(typesOnly).map(([folder, other]) =>
      rule(`${folder}-takes-types-only`, `^${folder}/`, { path: `^${other}/`, dependencyTypesNot: ['type-only'] }),
    ),
    ...modules
      .slice(0, -1)
      .map((name, at) =>
        rule(`${name}-imports-leftward`, `^api/${name}/`, { path: `^api/(${modules.slice(at + 1).join('|')})/` }),
      ),
    rule('worker-loads-no-door', '^activities/', { path: `^api/(${doors.join('|')})/` }),
    // An installed Graft has no devDependencies.
    rule('runs-once-installed', '^(?!console/|cli/launcher/)', {
      path: `node_modules/(${forDevelopment.join('|')})/`,
      dependencyTypesNot: ['type-only'],
    }),
    rule('engines-stand-alone', '^(core|proto)/', { path: 'node_modules/(@nestjs|@mikro-orm|@temporalio|pg)/' }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
