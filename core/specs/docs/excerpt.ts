import MiniSearch from 'minisearch';
import { stemmer } from 'stemmer';
import { limits } from '../../../proto/limits.ts';

interface Section {
  /** Its heading, after those above it. */
  title: string;
  text: string;
}

/** Sections that hold for every call, whatever the goal. */
const GENERAL = /overview|format|pagina|paging|errors|convention|base url|versioning/i;
const FILLER = /^(a|an|the|of|for|to|in|on|and|or|by|with|from|that|its?|is|are|my|all|api|docs?|html|md)$/;
const SECTION_LENGTH = limits.docs.excerptLength / 4;
const CONTENTS_LENGTH = limits.docs.excerptLength / 10;

/** The places of the items that share words with the goal, best first. */
export function ranked(items: Section[], goal: string): number[] {
  const index = new MiniSearch({
    fields: ['title', 'text'],
    tokenize: (text) => text.toLowerCase().match(/[\p{L}\p{N}]{1,40}/gu) ?? [],
    processTerm: (word) => (FILLER.test(word) ? null : stemmer(word)),
  });
  index.addAll(items.map((item, id) => ({ ...item, id })));
  return index.search(goal, { boost: { title: 3 } }).map(({ id }) => id);
}

/** Splits at headings, and a long section again between lines. */
function sectionsOf(page: string): Section[] {
  let section: Section = { title: '', text: '' };
  const sections = [section];
  const headings: string[] = [];
  let inCode = false;
  for (const line of page.match(new RegExp(`[^\\n]{1,${SECTION_LENGTH}}\\n{0,2}`, 'g')) ?? []) {
    if (line.startsWith('```')) inCode = !inCode;
    const [, marks, heading = ''] = (!inCode && /^(#{1,6}) (.{1,100})/.exec(line)) || [];
    if (marks) {
      headings.length = marks.length - 1;
      headings.push(heading.trim());
    }
    if (marks || section.text.length + line.length > SECTION_LENGTH) {
      section = { title: headings.slice(-2).filter(Boolean).join(' > '), text: '' };
      sections.push(section);
    }
    section.text += line;
  }
  return sections.filter(({ text }) => text.trim());
}

/** The pages whole if they fit; else the sections that matter for the goal, in order, and the names of the rest. */
export function excerptOf(pages: string[], goal: string): string {
  const whole = pages.join('\n\n');
  if (whole.length <= limits.docs.excerptLength) return whole;
  const sections = pages.flatMap(sectionsOf).slice(0, limits.docs.sections);
  const best = ranked(sections, goal);
  const general = sections.flatMap(({ title }, at) => (GENERAL.test(title) ? at : []));
  // What follows a match is often its parameters and its reply, under headings of their own.
  const leading = best.slice(0, 2).flatMap((at) => [at, at + 1]);
  const rest = best.length > 0 ? best : sections.keys();

  const kept = new Set<number>();
  let room = limits.docs.excerptLength - CONTENTS_LENGTH;
  for (const at of new Set([...leading.slice(0, 3), 0, ...general.slice(0, 2), ...leading, ...rest])) {
    const length = (sections[at]?.text.length ?? room) + '\n[…]\n'.length;
    if (length > room) continue;
    kept.add(at);
    room -= length;
  }
  const text = sections.map(({ text }, at) => (kept.has(at) ? text : kept.has(at - 1) ? '\n[…]\n' : '')).join('');
  const others = new Set(sections.flatMap(({ title }, at) => (kept.has(at) ? [] : title.replace(/^.* > /, ''))));
  const contents = `\nLeft out (name one in the goal to read it): ${[...others].filter(Boolean).join('; ')}`;
  return (text + contents.slice(0, CONTENTS_LENGTH)).toWellFormed();
}
