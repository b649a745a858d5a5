import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { dropConditionOf, evidenceIn } from '../../../api/copies/drop-conditions.ts';
import { pullRequestText } from '../../../api/copies/pull-request-text.ts';
import { readResolution, resolutionPrompt } from '../../../core/model/resolve.ts';
import { limits } from '../../../proto/limits.ts';

describe("a pull request's text", () => {
  const commit = 'a'.repeat(40);
  const bodyOf = (changes, more = {}) =>
    pullRequestText({
      ...{ base: { commit, tag: 'v1' }, release: { commit, name: 'v2' }, upstream: 'https://forge.example/up/lib' },
      ...{ changes, tests: { verdict: 'passed', command: 'npm test' }, tree: commit, url: 'https://graft.example' },
      ...more,
    }).body;

  test('keeps a subject from mentioning people or closing issues', () => {
    const body = bodyOf([{ commit, outcome: 'dropped', subject: 'Fixes #12 for `@all`', note: 'As @ada said.' }]);
    expect(body).toContain('- aaaaaaaaaa `` Fixes #12 for `@all` ``: `As @ada said.`');
  });

  test('counts what does not fit, and cuts kept changes first', () => {
    const kept = Array.from({ length: 5000 }, (_, at) => ({ commit, outcome: 'kept', subject: `Change ${at}` }));
    const body = bodyOf([...kept, { commit, outcome: 'rewritten', subject: 'The last' }]);
    const listed = body.match(/`Change \d+`/g).length;
    expect(body.length).toBeLessThan(65_536);
    expect(body).toContain('`The last`');
    expect(body).toContain(`and ${5000 - listed} more`);
  });

  test('leaves out a command that the person typed', () => {
    const tests = { verdict: 'passed', command: 'TOKEN=hunter2 make check' };
    expect(bodyOf([], { tests, ownCommand: true })).not.toContain('hunter2');
  });
});

describe("a reason's condition for dropping its change", () => {
  const conditionIn = (why) => dropConditionOf({ reason: { why } });

  test.each([
    ['Keep it for now; drop\nthis change if upstream adds a configurable cap.', 'upstream adds a configurable cap'],
    ['Once upstream supports proxies, remove this.', 'upstream supports proxies'],
    ['Needed until upstream fixes the leak in v2.1.', 'upstream fixes the leak in v2.1'],
    ['We retry if upstream is slow.', undefined],
  ])('is read from %j', (why, condition) => expect(conditionIn(why)).toBe(condition));

  test("is met by upstream's words for the same thing, and not by one word in common", () => {
    const condition = 'upstream adds a configurable cap';
    expect(evidenceIn(['Configure CI', 'Make maxCap configurable'])(condition)).toBe('Make maxCap configurable');
    expect(evidenceIn(['Configure CI', 'Lower the cap', 'Add capacity'])(condition)).toBeUndefined();
  });
});

describe("a model's reply", () => {
  const task = {
    path: 'a.md',
    text: '',
    reason: '',
    encoding: 'utf8',
    before: 'a\n',
    changed: 'b\n',
    release: 'c\n',
    hunks: [],
  };

  test('gives back any file that is fenced as the prompt fences it', () => {
    const line = fc.constantFrom('', 'text', '```', '```js', '````', '  ```', 'DELETE');
    const property = fc.property(fc.array(line), (lines) => {
      const content = lines.map((each) => `${each}\n`).join('');
      const { prompt } = resolutionPrompt({ ...task, release: content });
      expect(readResolution(task, prompt.split('## In the release\n')[1])).toEqual({ content });
    });
    fc.assert(property, { seed: 1 });
  });

  test.each([
    'No fence at all.',
    '```\ncut short',
    '```\none\n```\n```\ntwo\n```',
    '```\n```js\ncode\n```\nmore\n```',
    'ASK: why',
  ])('is refused when it is %j', (reply) => expect(() => readResolution(task, reply)).toThrow(/fenced code blocks/));

  test('replaces hunks in a large file, whose other lines the prompt leaves out', () => {
    const hunk = { above: 'x\n', before: 'a\n', changed: 'b\n', release: 'c\n', below: 'y\n' };
    const large = { ...task, release: 'padding\n'.repeat(limits.copies.partBytes), hunks: [hunk, hunk] };
    expect(resolutionPrompt(large).prompt).not.toContain('padding');
    expect(readResolution(large, '```\nbc\n```\n```\n```')).toEqual({ hunks: ['bc\n', ''] });
  });
});
