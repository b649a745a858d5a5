import { expect, test } from 'vitest';
import { Vendor } from '../../../core/calls/vendor.ts';
import { Egress } from '../../../core/egress/egress.ts';
import { readDocs } from '../../../core/specs/docs/docs.ts';
import { limits } from '../../../proto/limits.ts';
import { serve } from '../../support/servers.ts';

/** Serves pages by path: HTML if they start with a tag, else Markdown. */
async function site(pages: Record<string, string>) {
  const visited: string[] = [];
  const { host } = await serve(({ url }, response) => {
    visited.push(url);
    const type = pages[url]?.startsWith('<') ? 'text/html' : 'text/markdown';
    response.writeHead(url in pages ? 200 : 404, { 'content-type': type }).end(pages[url]);
  });
  const baseUrl = `http://${host}/`;
  const vendor = new Vendor(new Egress({ allowedHosts: [host], ownPorts: [] }), {
    baseUrl,
    credential: { scheme: 'none' },
  });
  return {
    host,
    visited,
    about: (goal: string, mayFollow = (_url: URL) => true) => readDocs(baseUrl, goal, vendor.read, mayFollow),
  };
}

test('a page keeps its headings, code and tables, and loses its menus and scripts', async () => {
  const { about } = await site({
    '/': `<html><body><nav>Menu</nav><script>track()</script><h2>List <a href="#x">rooms</a></h2>
      <pre>GET /rooms\n  ?floor=&lt;n&gt;</pre><table><tr><th>Name<th>Type<tr><td>floor<td>int</table></body></html>`,
  });
  const { text } = await about('list rooms');
  expect(text.replaceAll(' \n', '\n')).toBe(
    '## List rooms\n\n```\nGET /rooms\n  ?floor=<n>\n```\n\nName | Type |\nfloor | int |',
  );
});

test('long docs give the start, the general rules and what matches the goal, and name the rest', async () => {
  const filler = Array.from(
    { length: 60 },
    (_, at) => `## Topic ${at}\r\n\r\n${'Words about nothing. '.repeat(40)}\r\n`,
  );
  const wanted = '## Cancelling bookings\r\n\r\n```\r\n# not a heading\r\nDELETE /bookings/:id\r\n```\r\n';
  const page = [
    '\uFEFF# Hotel\r\nAll is under /v2.\r\n',
    ...filler,
    wanted,
    ...filler,
    '## Errors\r\nThey are JSON.\r\n',
  ];
  const { text } = await (await site({ '/': page.join('') })).about('cancel a booking');
  expect(text.length).toBeLessThanOrEqual(limits.docs.excerptLength);
  expect(text).toMatch(/^# Hotel\nAll is under \/v2.*DELETE \/bookings.*They are JSON.*Left out.*Topic 7;/s);
});

test('only links of the same site that match the goal, and that the caller admits, are followed', async () => {
  const other = await site({ '/rooms': 'Elsewhere' });
  const links = ['/rooms#list', '/rooms', '/pricing', '/rooms/gone', '/rooms/delete', `http://${other.host}/rooms`];
  const { about, visited } = await site({
    '/': `<nav>${links.map((href) => `<a href="${href}">Page</a>`).join('')}</nav><p>Welcome`,
    '/rooms': 'GET /v2/rooms',
  });
  const { text, urls } = await about('list the rooms', ({ pathname }) => !pathname.endsWith('delete'));
  expect([text, urls.length]).toEqual(['Welcome\n\nGET /v2/rooms', 2]);
  expect([visited.sort(), other.visited]).toEqual([['/', '/rooms', '/rooms/gone'], []]);
});

test.each([
  ['a missing page', {}, /answered 404/],
  ['a page drawn by scripts', { '/': '<div id="app"></div><script>draw()</script>' }, /JavaScript/],
  ['a binary file', { '/': '%PDF\0' }, /not HTML/],
  ['endless nesting', { '/': '<div>'.repeat(500_000) }, /nests/],
])('%s is refused with its cause', async (_what, pages, cause) => {
  await expect((await site(pages)).about('rooms')).rejects.toThrow(cause);
});
