import { Refusal } from '../../../proto/errors.ts';
import { limits } from '../../../proto/limits.ts';
import type { Outgoing, Reply } from '../../egress/exchange.ts';
import { excerptOf, ranked } from './excerpt.ts';
import { fromHtml, fromMarkdown, type Link, type Page } from './page.ts';

/** Fetches a document through the guard, and says where its redirects ended. */
export type Read = (request: Outgoing) => Promise<Reply & { url: URL }>;

export interface Docs {
  /** The pages that were read. */
  urls: string[];
  text: string;
}

const NOT_A_PAGE = /\.(png|jpe?g|gif|svg|pdf|zip|t?gz|exe|dmg|css|js)$/i;

/**
 * What a vendor's prose docs say about a goal, from one page and a few that it links to on the same site.
 * A link is a request that a stranger chose, so `mayFollow` has a say in each.
 */
export async function readDocs(address: string, goal: string, read: Read, mayFollow: (url: URL) => boolean) {
  const first = await readPage(new URL(address), read);
  const links = linksFor(goal, first.links, first.url).filter(mayFollow);
  const linked = await Promise.allSettled(links.slice(0, limits.docs.pages - 1).map((url) => readPage(url, read)));
  const pages = [first, ...linked.flatMap((page) => (page.status === 'fulfilled' ? page.value : []))];
  const texts = new Set(pages.map(({ text }) => text.trim()).filter(Boolean));
  if (texts.size === 0) throw unreadable(first.url, 'has no text; it may be drawn by JavaScript');
  return { urls: pages.map(({ url }) => url.href), text: excerptOf([...texts], goal) } satisfies Docs;
}

const unreadable = (url: URL, why: string) =>
  new Refusal('spec_unreadable', `${url.href} ${why}. The person can give the connection another docsUrl.`);

async function readPage(address: URL, read: Read): Promise<Page & { url: URL }> {
  const { url, status, headers, body } = await read({
    method: 'GET',
    url: address,
    headers: { accept: 'text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.1' },
    maxBytes: limits.docs.pageBytes,
    timeoutMs: limits.docs.pageMs,
  });
  if (status !== 200) throw unreadable(url, `answered ${status}`);
  const type = String(headers['content-type'] ?? '');
  if (/pdf/i.test(type) || body.includes(0)) throw unreadable(url, 'is not HTML, Markdown or UTF-8 text');
  const text = new TextDecoder().decode(body).replaceAll('\r\n', '\n');
  const page = /html/i.test(type) ? await fromHtml(text) : fromMarkdown(text);
  return { ...page, text: page.text.replaceAll('\0', ''), url };
}

/** Other pages of the same site whose link or address shares words with the goal, best first. */
function linksFor(goal: string, links: Link[], from: URL): URL[] {
  const pages = new Map<string, { url: URL; title: string; text: string }>();
  for (const { href, text } of links.slice(0, limits.docs.sections)) {
    const url = URL.parse(href.replace(/#.*/s, ''), from.href);
    if (url?.origin !== from.origin || url.pathname === from.pathname || NOT_A_PAGE.test(url.pathname)) continue;
    if (!pages.has(url.href)) pages.set(url.href, { url, title: text, text: url.pathname });
  }
  const all = [...pages.values()];
  return ranked(all, goal).flatMap((at) => all[at]?.url ?? []);
}
