import { describe, expect, test } from 'vitest';
import { parseRepo } from '../../../core/git/address.ts';
import { upstreamFromManifest } from '../../../core/git/manifest.ts';
import { checkPattern, checkRange, detectBase, movedTag, patternOf, pickRelease } from '../../../core/git/releases.ts';
import { Workshop } from '../../support/workshop.ts';

const tagsOf = (names) => names.split(' ').map((name) => ({ name, commit: name }));

describe('the next release', () => {
  test.each([
    ['v1.8.0', 'v1.9.0 v1.10.0 v1.2.0', 'v1.10.0'],
    ['7.4.0', '7.4.4 8.0.0rc2 8.0.0.dev0 8.0.0a1 8.0.0-beta.1 8.0-m01', '7.4.4'],
    ['8.0.0rc2', '8.0.0rc2 8.0.0', '8.0.0'],
    ['1.0', '1.0.post1 1.0.post2', '1.0.post2'],
    ['2024.12.1', '2025.1.15 2024.12.30 2025.01.02', '2025.1.15'],
    ['2024-12-01', '2025-01-15 2025-02-01 2025-03-01-nightly', '2025-02-01'],
    ['20241201', '20250115 20241231', '20250115'],
    ['pkg@1.2.3', 'pkg@1.3.0 other@9.0.0 pkg-cli@5.0.0 v7.0.0 pkg@2.0.0-next.1', 'pkg@1.3.0'],
    ['@scope/pkg2@1.2.3', '@scope/pkg2@1.10.0 @scope/pkg@4.0.0', '@scope/pkg2@1.10.0'],
    ['tokio-1.2.0', 'tokio-1.3.0 tokio-util-7.0.0', 'tokio-1.3.0'],
    ['v1.0.0', 'v1.1.0 sub/v3.0.0 vendor-9.0.0', 'v1.1.0'],
    ['4.21.0', '4.21.2 v5.0.0', 'v5.0.0'],
    ['v4.21.0', '4.22.0 v4.21.1', '4.22.0'],
    ['release-1.0', 'release-1.1 v1.2 1.3', 'release-1.1'],
    ['v1.0.0', 'v1.1.0 v2025.1.0', 'v2025.1.0'],
    ['pkg@v1.0.0', 'pkg@1.1.0', 'pkg@1.1.0'],
    ['pkg@1.0.0', 'pkg@v1.1.0', 'pkg@v1.1.0'],
    ['v2.0.0', 'v2.0.0 v1.9.9', undefined],
    ['v1.0.0', 'v1.1.0 v1.1.0-ours.1 v2.0.0-fork 20250101 2025.01.01 v2025-01-01 12345', 'v1.1.0'],
    ['v1.0.0', 'v1 v1.1 v1.1.0 v2', 'v1.1.0'],
    ['v1', 'v2 v10', 'v10'],
    ['v1', 'v1.1 v1.2', 'v1.2'],
    ['curl-8_9_1', 'curl-8_10_0 curl-8_9_2', 'curl-8_10_0'],
    ['go1.21.0', 'go1.22rc1 go1.21.5', 'go1.21.5'],
    ['r150', 'r99 r151', 'r151'],
    ['OpenSSL_1_1_1', 'OpenSSL_1_1_2', 'OpenSSL_1_1_2'],
    ['v2.50.0.windows.1', 'v2.51.0.windows.1 v2.51.0.windows.2 v2.52.0-rc0.windows.1', 'v2.51.0.windows.2'],
    ['1.2.0-jre', '1.3.0-jre 1.4.0-android', '1.3.0-jre'],
  ])('after %s, of %s, is %s', (current, names, expected) => {
    expect(pickRelease(tagsOf(names), { pattern: patternOf(current), current })?.name).toBe(expected);
  });

  test.each([
    [{ pattern: 'v1.*' }, 'v1.10.0'],
    [{ pattern: 'v*.*.*' }, 'v2.1.0'],
    [{ pattern: 'v*.0.0' }, 'v2.0.0'],
    [{ pattern: 'v*', range: '1.x' }, 'v1.10.0'],
    [{ pattern: 'v*', range: '>=1.0, <1.10' }, 'v1.9.0'],
    [{ pattern: 'v*', range: '~=1.2' }, 'v1.10.0'],
    [{ pattern: 'v*', range: '^3' }, undefined],
  ])('in %o is %s', ({ pattern, range }, expected) => {
    const chosen = { pattern: checkPattern(pattern), range: range && checkRange(range), current: 'v1.0.0' };
    expect(pickRelease(tagsOf('v1.9.0 v1.10.0 v2.0.0 v2.1.0'), chosen)?.name).toBe(expected);
  });

  test('a pattern or a range that means nothing is refused', () => {
    for (const pattern of ['', 'v1.2', '^v(\\d+)$']) expect(() => checkPattern(pattern)).toThrow('not a tag pattern');
    for (const range of ['', 'latest', '>>1']) expect(() => checkRange(range)).toThrow('not a version range');
  });

  test('a moved tag is noticed', () => {
    expect(movedTag([{ name: 'v1', commit: 'new' }], { name: 'v1', commit: 'old' })).toContain('moved its tag v1');
    expect(movedTag(tagsOf('v1'), { name: 'v1', commit: 'v1' })).toBeUndefined();
  });
});

test("the release that a branch sits on is the highest of upstream's in its history", async () => {
  const shop = new Workshop();
  const tags = ['v1.9.0', 'v1.10.0', 'pkg@0.3.0', 'other@5.0.0', 'nightly'].map((name) => ({
    name,
    commit: shop.commit(name),
  }));
  const tip = shop.on('fork', 'upstream').commit('Own');
  shop.git('tag', 'v99.0.0');
  tags.push({ name: 'v2.0.0', commit: shop.on('upstream').commit('Two') });
  const cache = await shop.cache();
  expect(await detectBase(cache, tip, tags)).toEqual({ tag: tags[1], pattern: 'v*' });
  expect(await detectBase(cache, tip, tags, { packageName: '@scope/pkg' })).toEqual({ tag: tags[2], pattern: 'pkg@*' });
  expect(await detectBase(cache, tip, tags, { pattern: 'other@*' })).toEqual({ tag: tags[3], pattern: 'other@*' });
  expect(await detectBase(cache, tip, tags.slice(-1))).toBeUndefined();
  const renamed = [
    tags[0],
    ...Array.from({ length: 10 }, (_, at) => ({ name: `new@2.${at}.0`, commit: tags[4].commit })),
  ];
  expect(await detectBase(cache, tip, renamed)).toEqual({ tag: renamed.at(-1), pattern: 'new@*' });
});

test('a manifest names its upstream', async () => {
  const shop = new Workshop();
  const manifests = [
    ['package.json', '\ufeff{"repository":{"url":"git+https://github.com/o/r.git#main"}}'],
    ['package.json', '{"repository":"github:o/r"}'],
    ['package.json', '{"repository":"o/r"}'],
    [
      'pyproject.toml',
      '[project.urls]\nHomepage = "https://docs.example.com"\n"Source Code" = "https://github.com/o/r/"',
    ],
    ['setup.cfg', '[metadata]\nurl = https://github.com/o/r\n'],
    ['Cargo.toml', '[package]\nrepository = "https://github.com/o/r/tree/main/crate"'],
    ['go.mod', 'module github.com/o/r/v2\n'],
    ['package.json', '{ broken', []],
    ['package.json', '{"repository":"file:///srv/r"}', []],
  ];
  for (const [path, content, urls = ['https://github.com/o/r.git']] of manifests) {
    const commit = shop.on('fork', 'v1').commit('Manifest', { [path]: content });
    expect((await upstreamFromManifest(await shop.cache(), commit)).urls).toEqual(urls);
  }
});

describe('a repository', () => {
  test.each([
    'Owner/Name',
    ' https://github.com/owner/name.git/ ',
    'HTTPS://GitHub.com/owner/name/',
    'github.com/owner/name',
    'git@github.com:owner/name.git',
    'ssh://git@github.com:22/owner/name',
    'https://me@www.github.com/owner/name/tree/main?tab=readme',
  ])('typed as %j is the same copy', (typed) => expect(parseRepo(typed).key).toBe('github.com/owner/name'));

  test.each([
    ...['', 'name', '/srv/repo', './a/b', '../a', '~/a', 'C:\\a\\b', 'file:///a/b', 'ext::sh -c true', 'fd::1/2'],
    ...['-oProxyCommand=x/y', 'git@-host:a/b', 'https://github.com/owner', 'https://host/a/../b', 'a/b\nc', 'a/..'],
  ])('typed as %j is refused', (typed) => expect(() => parseRepo(typed)).toThrow('not the address'));

  test('that holds a credential is refused without repeating it', () => {
    expect(() => parseRepo('https://me:hunter2@example.com/a/b')).toThrow(/^(?!.*hunter2).*holds a credential/);
  });
});
