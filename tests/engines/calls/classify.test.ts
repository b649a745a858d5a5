import { expect, test } from 'vitest';
import { effectOfOperation } from '../../../core/calls/actions.ts';
import { classify, knownOf } from '../../../core/calls/classify.ts';
import { Routes } from '../../../core/calls/routes.ts';

const baseUrl = 'https://vendor.example/v1';
const routes = new Routes(
  baseUrl,
  Object.entries({
    'GET /pets/{id}': 'read',
    'PATCH /pets/{id}': 'write',
    'POST /pets/feed': 'write',
    'GET /pets/{id}/archive': 'read',
    'POST /search': 'write',
    'POST /teams/{name}': 'write',
  }).map(([key, effect]) => ({ key, effect, base: '/v1' })),
);

function verdict(route, rest = {}, known = {}) {
  const [method, path] = route.split(' ');
  const { effect, identity } = classify(
    { method, url: new URL(baseUrl + path), headers: {}, ...rest },
    { routes, ...known },
  );
  return `${effect}: ${identity}`;
}
const graphql = (...calls) => ({ body: JSON.stringify(calls.length > 1 ? calls : calls[0]) });

test.each([
  ['GET /pets/7', {}, 'read: GET /pets/{id}'],
  ['HEAD /pets/7', {}, 'read: GET /pets/{id}'],
  ['GET /pets/7/archive', {}, 'read: GET /pets/{id}/archive'],
  ['PATCH /pets/rex', {}, 'write: PATCH /pets/{id}'],
  ['DELETE /toys/7', {}, 'destructive: DELETE /v1/toys/{id}'],
  ['GET /pets/feed', {}, 'write: GET /pets/feed'],
  ['GET //Pets/%66eed/', {}, 'write: GET /pets/feed'],
  ['GET /bot/sendMessage?text=hi', {}, 'write: GET /v1/bot/sendMessage'],
  ['GET /chat.postMessage', {}, 'write: GET /v1/chat.postMessage'],
  ['GET /delete/7', {}, 'write: GET /v1/delete/{id}'],
  ['GET /bot/getUpdates', {}, 'read: GET /v1/bot/getUpdates'],
  ['GET /settings?method=card', {}, 'read: GET /v1/settings'],
  ['GET /api.php?action=delete', {}, 'write: GET /v1/api.php (action=delete)'],
  ['GET /pets/7?%5Fmethod=delete', {}, 'destructive: GET /pets/{id} (as DELETE)'],
  ['GET /pets/7', { headers: { 'x-http-method-override': 'PUT' } }, 'write: GET /pets/{id} (as PUT)'],
  ['POST /search', { body: 'a=1&_method=DELETE' }, 'destructive: POST /search (as DELETE)'],
  ['POST /graphql', graphql({ query: '# mutation\n{ me { id } }' }), 'read: query me'],
  [
    'POST /graphql',
    graphql({ query: 'query A { a } mutation B { x: b ...F } fragment F on M { c ...F }' }),
    'write: mutation b, mutation c',
  ],
  ['POST /graphql', graphql({ query: '{ a }' }, { query: 'mutation { b }' }), 'write: mutation b'],
  ['POST /graphql', graphql({ query: '{ a }', extensions: { persistedQuery: {} } }), 'write: POST /v1/graphql'],
  ['GET /graphql?query=mutation{b}', {}, 'write: mutation b'],
  ['POST /search', graphql({ query: '{ a }' }), 'write: POST /search'],
  ['POST /teams/graphql', graphql({ query: '{ a }' }), 'write: POST /teams/{name}'],
])('%s %j is %s', (route, rest, expected) => {
  expect(verdict(route, rest)).toBe(expected);
});

test.each([
  ['PATCH /pets/{id}', 'write', '/pets/7', 'write: PATCH /pets/{id}'],
  ['POST /pets/{id}', 'write', '/pets/feed', 'write: POST /pets/feed'],
  ['GET /pets/{id}', 'read', '/pets/delete', 'read: GET /pets/{id}'],
  ['GET /bot/{method}', 'read', '/bot/getMe', 'read: GET /bot/{method}'],
  ['GET /bot/{method}', 'read', '/bot/sendMessage', 'write: GET /bot/sendMessage'],
])('the compiled %s (%s), sent to %s, is %s', (key, effect, path, expected) => {
  expect(verdict(`${key.split(' ')[0]} ${path}`, {}, { operation: { key, effect } })).toBe(expected);
});

test("the person's word decides, for that very request alone", () => {
  const known = { reclassified: { 'POST /search': 'read', 'GET /pets/{id}': 'write', 'query reset': 'write' } };
  expect(verdict('POST /search', {}, known)).toBe('read: POST /search');
  expect(verdict('GET /pets/7', {}, known)).toBe('write: GET /pets/{id}');
  expect(verdict('POST /search?_method=PUT', {}, known)).toBe('write: POST /search (as PUT)');
  expect(verdict('POST /graphql', graphql({ query: '{ me reset }' }), known)).toBe('write: query reset');
});

test.each([
  ['/bot/sendMessage', undefined, '', 'write'],
  ['/sendMessage', 'get_sendMessage', 'GET /sendMessage', 'write'],
  ['/users/{id}/x', 'deleteUser', '', 'write'],
  ['/lamp/on', undefined, 'Sets the lamp on', 'write'],
  ['/jobs/{id}:cancel', undefined, '', 'write'],
  ['/jobs/{id}/start', undefined, 'Start a job', 'write'],
  ['/pulls/{n}/merge', 'pulls/check-if-merged', 'Check if a pull request has been merged', 'read'],
  ['/repos/{repo}/archive/{archive}', 'repoGetArchive', 'Get an archive of a repository', 'read'],
  ['/deploy_keys', undefined, '', 'read'],
  ['/post/{id}', undefined, '', 'read'],
  ['/updates', undefined, 'Updates by date', 'read'],
  ['/settings', 'getSettings', '', 'read'],
  ['/cluster', undefined, 'Modifies the cluster', 'write'],
  ['/stopscans', undefined, 'Stop all scans', 'write'],
  ['/users/resendWelcomeSms', undefined, '', 'write'],
  ['/sales', undefined, 'Run a report', 'read'],
  ['/imports/{id}', undefined, 'Import status', 'read'],
])('in a spec, GET %s (%s, "%s") is a %s', (path, operationId, summary, effect) => {
  expect(effectOfOperation({ method: 'GET', path, operationId, summary, sharesPath: false })).toBe(effect);
});

test.each([
  ['GET /door/front', 'write: GET /door/{name}'],
  ['HEAD /Door/front/', 'write: GET /door/{name}'],
  ['POST /indexes/films/search', 'read: POST /v1/indexes/{uid}/search'],
  ['GET /indexes/films/search', 'read: GET /v1/indexes/films/search'],
  ['POST /indexes/films', 'write: POST /v1/indexes/films'],
])("with no spec, the person's word covers a template: %s is %s", (route, expected) => {
  const known = knownOf(baseUrl, [], { 'GET /door/{name}': 'write', 'POST /v1/indexes/{uid}/search': 'read' });
  expect(verdict(route, {}, known)).toBe(expected);
});
