import { Refusal } from '../../../proto/errors.ts';
import { limits } from '../../../proto/limits.ts';

export interface Link {
  href: string;
  text: string;
}

/** Plain text whose headings and code are marked as in Markdown. */
export interface Page {
  text: string;
  links: Link[];
}

export function fromMarkdown(text: string): Page {
  const links = [...text.matchAll(/\[([^[\]\n]{1,200})\]\(([^()\s]{1,1000})\)/g)];
  return { text, links: links.map(([, label = '', href = '']) => ({ href, text: label })) };
}

const block = (selector: string, prefix: string, suffix = '') => ({
  selector,
  format: 'marked',
  options: { prefix, suffix },
});

/** The libraries load on first use, as most connections have a spec. */
export async function fromHtml(html: string): Promise<Page> {
  const links = await linksOf(html);
  const { convert } = await import('html-to-text');
  const text = convert(html, {
    wordwrap: false,
    baseElements: { selectors: [/<main[\s>]/i.test(html) ? 'main' : 'body'] },
    formatters: {
      marked(element, walk, builder, { prefix = '', suffix = '' }) {
        builder.openBlock({ isPre: element.name === 'pre', leadingLineBreaks: 2 });
        walk(element.children, builder);
        builder.closeBlock({ trailingLineBreaks: 2, blockTransform: (inner) => prefix + inner.trim() + suffix });
      },
    },
    selectors: [
      ...['nav', 'footer', 'img', 'svg', 'noscript', 'template'].map((selector) => ({ selector, format: 'skip' })),
      ...[1, 2, 3, 4, 5, 6].map((level) => block(`h${level}`, `${'#'.repeat(level)} `)),
      block('pre', '```\n', '\n```'),
      { selector: 'a', format: 'inline' },
      { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      ...['td', 'th'].map((selector) => ({ selector, format: 'inlineSurround', options: { suffix: ' | ' } })),
    ],
  });
  return { text, links };
}

/** Also refuses a page that nests too deeply, before anything walks it. */
async function linksOf(html: string): Promise<Link[]> {
  const { Parser } = await import('htmlparser2');
  const links: Link[] = [];
  let open: Link | undefined;
  let depth = 0;
  new Parser({
    onopentag(name, { href }) {
      if (++depth > limits.docs.depth) {
        throw new Refusal('too_large', `The page nests over ${limits.docs.depth} elements deep.`);
      }
      if (name !== 'a' || !href) return;
      open = { href, text: '' };
      links.push(open);
    },
    ontext(text) {
      if (open && open.text.length < 200) open.text += text;
    },
    onclosetag(name) {
      depth--;
      if (name === 'a') open = undefined;
    },
  }).end(html);
  return links;
}
