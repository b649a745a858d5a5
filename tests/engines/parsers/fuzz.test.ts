// Each parser gets texts made of its own syntax and of noise. It may refuse one; what it accepts must hold to its promise.
import { execFileSync } from 'node:child_process';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { dropConditionOf } from '../../../api/copies/drop-conditions.ts';
import { resolveUrl } from '../../../core/calls/address.ts';
import { rootFieldsOf } from '../../../core/calls/graphql.ts';
import { extentOf } from '../../../core/calls/json.ts';
import { inUtf8, readReply, retryAfterOf } from '../../../core/calls/reply.ts';
import { select } from '../../../core/calls/results/select.ts';
import { Routes } from '../../../core/calls/routes.ts';
import { isSigned } from '../../../core/forges/signature.ts';
import { checkBranch, parseRepo } from '../../../core/git/address.ts';
import { linesOf, splitMarked } from '../../../core/git/hunks.ts';
import { upstreamFromManifest } from '../../../core/git/manifest.ts';
import { covers, inverse, parsePatch } from '../../../core/git/patches.ts';
import { readReason, sourcesOf } from '../../../core/git/reasons.ts';
import { checkPattern, checkRange, patternOf, pickRelease } from '../../../core/git/releases.ts';
import { testCommandsOf, testLinesOf } from '../../../core/git/test-settings.ts';
import { decodeFile, encodeText, mergedForm } from '../../../core/git/text.ts';
import { compareVersions, versionIn } from '../../../core/git/versions.ts';
import { detectInstall, detectTests } from '../../../core/jail/detect.ts';
import { failingPart } from '../../../core/jail/log.ts';
import { quote } from '../../../core/jail/shell.ts';
import { choiceIn, moduleIn } from '../../../core/model/author.ts';
import { excerptOf } from '../../../core/specs/docs/excerpt.ts';
import { fromHtml, fromMarkdown } from '../../../core/specs/docs/page.ts';
import { webAddress } from '../../../proto/capability.ts';
import { vendorSlug } from '../../../proto/connections.ts';
import { allowedHost, readEnvironment } from '../../../proto/environment.ts';
import { isRefusal } from '../../../proto/errors.ts';
import { limits } from '../../../proto/limits.ts';

const noise = fc.oneof(
  fc.constantFrom(' ', '\n', '\r\n', '\uFEFF', '__proto__'),
  fc.string({ unit: 'binary', maxLength: 2 }),
);

/** `syntax` holds the pieces, with `¦` between them. */
const textOf = (syntax: string, start = '') =>
  fc
    .tuple(
      fc.constantFrom(...start.split('¦')),
      fc.array(fc.oneof({ weight: 12, arbitrary: fc.constantFrom(...syntax.split('¦')) }, noise), { maxLength: 12 }),
    )
    .map(([first, rest]) => first + rest.join(''));

const address = textOf(
  'a¦B¦.¦/¦/¦:¦80¦@¦..¦%2e¦.git¦-¦?¦#¦[::1]¦\\',
  '¦https://a.example/¦git@a.example:¦ssh://¦github.com/¦a',
);
const tag = textOf('v¦1¦20¦2024¦.¦.¦-¦_¦rc¦post¦+¦@¦/¦pkg¦jre¦(', '¦v1.2');
const message = textOf(
  'Fix¦\n¦\n\n¦Bug: ¦Origin: ¦abcdef12¦(cherry picked from commit abcdef1)¦* ¦(#1)¦drop if upstream ¦.',
);
const marked = textOf('<<<<<<< release\n¦||||||| before\n¦=======\n¦>>>>>>> changed\n¦<¦a\n¦b');
const diff = textOf(
  'diff --git a/a b/a\n¦@@ -1 +1 @@\n¦+a\n¦-b\n¦+}\n¦index 1..2\n¦Binary files differ\n¦new mode 100755\n',
);
const keys = fc.constantFrom(
  ...'scripts test name repository url packageManager workspaces data errors message ok toString'.split(' '),
);
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, 1, false, 'a/b', 'pnpm@9'),
    fc.array(tie('json'), { maxLength: 2 }),
    fc.dictionary(keys, tie('json'), { maxKeys: 6 }),
  ),
}));
const manifest = fc.oneof(
  json.map((value) => JSON.stringify(value)),
  textOf(
    '[project]\n¦[project.urls]\n¦[tool.pytest]\n¦[dependency-groups]\n¦[project.optional-dependencies]\n¦test = 1\n¦dev = [1, {}]\n¦url = "https://a.example/b/c"\n¦test:\n¦\tpytest\n¦module a.example/b\n',
  ),
);
const NAMES = ['package.json', 'pyproject.toml', 'setup.cfg', 'Makefile', 'go.mod', 'uv.lock', 'yarn.lock', 'tox.ini'];
const header = textOf('application/json¦text/plain¦; charset=¦utf-16¦latin1¦"¦1¦.¦Wed, 21 Oct 2015 07:28:00 GMT');

const parsers = {
  'a repository reads back as itself, over http': [
    address,
    (typed) => {
      const { url, key } = parseRepo(typed);
      expect(url).toMatch(/^https?:\/\/[^\s@/]+\/\S+\.git$/);
      expect(parseRepo(url).key).toBe(key);
    },
  ],
  'an address or a host that is taken is in its final form': [
    address,
    (typed) => {
      for (const schema of [webAddress, allowedHost, vendorSlug]) {
        const { data } = schema.safeParse(typed);
        if (data) expect(schema.parse(data)).toBe(data);
      }
    },
  ],
  'settings give an origin': [
    address,
    (typed) => {
      const { GRAFT_URL } = readEnvironment({ GRAFT_URL: typed });
      expect(new URL(GRAFT_URL).origin).toBe(GRAFT_URL);
    },
  ],
  "a module's path stays on its connection's host, and finds no other route": [
    address,
    (path) => {
      const url = resolveUrl('https://a.example/v1', `/a${path}`);
      expect(url.origin).toBe('https://a.example');
      const route = { key: `GET /${path}{id}`, effect: 'read', base: '' };
      expect([[], [route]]).toContainEqual(new Routes(url.origin, [route]).at(url.pathname));
    },
  ],
  'a branch that is taken is one that git takes': [
    textOf('a¦/¦.¦.lock¦@¦{¦-¦~¦*', '¦a'),
    (name) => execFileSync('git', ['check-ref-format', `refs/heads/${checkBranch(name)}`]),
  ],
  'versions are in one order': [
    fc.tuple(tag, tag),
    (tags) => {
      const [one, other] = tags.map(versionIn);
      if (one && other) expect(compareVersions(one, other) + compareVersions(other, one)).toBe(0);
    },
  ],
  'a release is never above itself': [
    fc.tuple(tag, textOf('v¦*¦*¦1.¦-¦jre¦@¦+¦{version}')),
    ([name, typed]) => {
      const pick = (pattern) => pickRelease([{ name, commit: 'a' }], { pattern, current: name });
      if (patternOf(name)) expect(pick(patternOf(name))).toBeUndefined();
      expect(pick(checkPattern(typed))).toBeUndefined();
    },
  ],
  'a range that is taken is in its final form': [
    textOf('1¦2.0¦.x¦^¦~=¦>=¦<¦==¦,¦ ¦||'),
    (typed) => expect(checkRange(checkRange(typed))).toBe(checkRange(typed)),
  ],
  "a commit's reason and sources come from its message, whatever its line endings": [
    message,
    (text) => {
      const reason = readReason(text);
      expect(text).toContain(reason.subject);
      expect(readReason(text.replaceAll('\n', '\r\n'))).toEqual(reason);
      for (const commit of sourcesOf(text).flat()) expect(text.toLowerCase()).toContain(commit);
      expect(dropConditionOf({ reason }) ?? 'upstream').toMatch(/^upstream/);
    },
  ],
  'conflict markers lose no other line': [
    marked,
    (text) => {
      const { agreed, hunks } = splitMarked(text);
      const content = (whole) =>
        linesOf(whole)
          .filter((line) => !/^[<|=>]{7}/.test(line))
          .sort();
      expect([...agreed, ...hunks.flatMap(Object.values)].flatMap(content).sort()).toEqual(content(text));
    },
  ],
  'a patch covers itself': [
    diff,
    (text) => {
      const patch = parsePatch(text);
      for (const each of [patch, inverse(patch)])
        expect(covers(each, each)).toBe(each.added.length + each.removed.length > 0);
    },
  ],
  "a file's bytes survive being text": [
    fc.tuple(textOf('a¦é¦\n¦\r\n¦\r', '¦\uFEFF'), fc.constantFrom('utf8', 'latin1')),
    ([text, encoding]) => {
      const bytes = Buffer.from(text, encoding);
      expect(encodeText(decodeFile(bytes), mergedForm(bytes, bytes, bytes), [bytes])).toEqual(bytes);
    },
  ],
  'any manifest gives commands and addresses, or none': [
    fc.tuple(manifest, fc.subarray(NAMES, { minLength: 1 })),
    async ([text, names]) => {
      const bytes = Buffer.from(text);
      const files = { list: async () => names, read: async (path) => (names.includes(path) ? bytes : undefined) };
      const { urls } = await upstreamFromManifest({ readFile: async () => bytes }, 'a');
      const commands = [await detectTests(files), await detectInstall(files, 'npm test; pytest', () => true)];
      const scripts = names.flatMap((name) => testCommandsOf(name, bytes, ['npm test', 'make test']));
      for (const found of [...urls, ...commands, ...scripts]) expect(found ?? '').toBeTypeOf('string');
      for (const line of testLinesOf('Makefile', text, ['make test'])) expect(text).toContain(line);
    },
  ],
  "a vendor's reply is JSON for the agent, with a wait that is not negative": [
    fc.tuple(manifest, header, fc.constantFrom(200, 303, 429), fc.constantFrom('http', 'graphql')),
    ([text, value, status, kind]) => {
      const reply = { status, headers: { 'content-type': value, 'retry-after': value }, body: Buffer.from(text) };
      expect(retryAfterOf(reply) ?? 0).toBeGreaterThanOrEqual(0);
      expect(JSON.stringify(readReply(inUtf8(reply), { plan: { kind } }).data)).toBeTypeOf('string');
    },
  ],
  'what strings hold adds nothing to the extent of JSON': [
    textOf('"¦\\¦[¦}¦,'),
    (text) => expect(extentOf(Buffer.from(JSON.stringify([{ [text]: text }, text])))).toEqual({ depth: 2, values: 4 }),
  ],
  'selecting twice is selecting once': [
    fc.tuple(json, fc.array(textOf('data¦.¦.¦name¦[]¦*¦$¦toString'), { maxLength: 3 })),
    ([value, paths]) => {
      const { data } = select(value, paths);
      expect(select(data, paths).data).toEqual(data);
    },
  ],
  'a GraphQL mutation is seen, whatever follows it': [
    textOf('{ a }¦query Q { ...F }¦fragment F on T { b ...F }¦#¦"""¦{¦}'),
    (text) => expect(rootFieldsOf(`mutation { send } ${text}`) ?? ['mutation send']).toContain('mutation send'),
  ],
  'no text signs a webhook': [
    textOf('sha256=¦0¦0123456789abcdef¦z'),
    (text) => expect(isSigned(Buffer.from('{}'), { 'x-hub-signature-256': text }, 'a secret')).toBe(false),
  ],
  'a docs page gives an excerpt within its limit': [
    textOf('<main>¦<h1>¦</h1>¦<pre>¦<a href="/a">¦<td>¦<!--¦&amp;¦notes¦# ¦```\n¦[a](b)¦\n'),
    async (text) => {
      const pages = [fromMarkdown(text), await fromHtml(text)].map((page) => page.text);
      expect(excerptOf(pages, text).length).toBeLessThanOrEqual(limits.docs.excerptLength);
    },
  ],
  "a model's choice is one that was offered, and its module is its own words": [
    textOf('```ts\n¦```\n¦export ¦Answer: ¦0¦1¦2¦module¦**¦GET /a'),
    (answer) => {
      const offered = { operation: 'GET /a', summary: '' };
      expect([offered, 'module', undefined]).toContain(choiceIn(answer, [offered]));
      expect(answer).toContain(moduleIn(answer) ?? '');
    },
  ],
  "a log's failing part is within its limit": [
    textOf('not ok 1\n¦FAIL a\n¦Error: b\n¦ok\n'),
    (log) => expect(failingPart(log.repeat(30)).split('\n').length).toBeLessThanOrEqual(limits.jail.failingLines + 1),
  ],
  'a quoted word is itself to the shell': [
    fc.array(textOf('\'¦"¦$a¦`¦\\¦*¦~¦;¦a'), { minLength: 1 }).map((words) => words.join('').replaceAll('\0', '')),
    (word) => expect(execFileSync('sh', ['-c', `printf %s ${quote(word)}`], { encoding: 'utf8' })).toBe(word),
  ],
};

test.for(Object.entries(parsers))('%s', async ([, [inputs, holds]]) => {
  let taken = 0;
  const property = fc.asyncProperty(inputs, async (input) => {
    try {
      await holds(input);
      taken++;
    } catch (error) {
      if (!isRefusal(error)) throw error;
    }
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 200) });
  expect(taken).toBeGreaterThan(0);
});
