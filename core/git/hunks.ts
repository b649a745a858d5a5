/** A stretch on which the two sides disagree. All text here is bytes, one to a character. */
export interface Hunk {
  release: string;
  before: string;
  changed: string;
}

export const LABELS = ['release', 'before', 'changed'] as const;

export const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** The longest run of one marker character that starts a line of these files. */
export const longestMarker = (...files: string[]): number =>
  files.reduce(
    (longest, file) =>
      file
        .matchAll(/^(?:<{7,}|={7,}(?=\r?$)|>{7,}|\|{7,})/gm)
        .reduce((most, [run]) => Math.max(most, run.length), longest),
    0,
  );

/** A file with markers, as agreed text and hunks in turn; it starts and ends with agreed text. */
export function splitMarked(marked: string): { agreed: string[]; hunks: Hunk[] } {
  const size = marked.matchAll(/^(<{7,}) release\r?$/gm).reduce((most, [, run = '']) => Math.max(most, run.length), 7);
  const opens = new Map<string, keyof Hunk>([
    [`${'<'.repeat(size)} release`, 'release'],
    [`${'|'.repeat(size)} before`, 'before'],
    ['='.repeat(size), 'changed'],
  ]);
  const agreed = [''];
  const hunks: Hunk[] = [];
  let side: keyof Hunk | undefined;
  for (const line of linesOf(marked)) {
    const bare = line.replace(/\r?\n$/, '');
    const opened = opens.get(bare);
    if (opened === 'release') hunks.push({ release: '', before: '', changed: '' });
    const hunk = hunks.at(-1);
    if (opened && (side || opened === 'release')) side = opened;
    else if (side && bare === `${'>'.repeat(size)} changed`) {
      side = undefined;
      agreed.push('');
    } else if (side && hunk) hunk[side] += line;
    else agreed[agreed.length - 1] += line;
  }
  return { agreed, hunks };
}
