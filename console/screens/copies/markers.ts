export interface MarkedHunk {
  from: number;
  to: number;
  release: string;
  changed: string;
  /** The lines of its four markers, counted from the first. */
  markers: number[];
}

const marked = /^(<{7,}) release\n([\s\S]*?)^\|{7,} before\n([\s\S]*?)^={7,}\n([\s\S]*?)^>{7,} changed(?:\n|$)/gm;

/** The conflicts that are still marked in a text. Markers are longer than any such run in the file's own lines. */
export function markedHunks(text: string): MarkedHunk[] {
  const size = [...text.matchAll(/^(<{7,}) release$/gm)].reduce((most, [, run = '']) => Math.max(most, run.length), 7);
  const pattern = new RegExp(marked.source.replaceAll('{7,}', `{${size}}`), marked.flags);
  return [...text.matchAll(pattern)].map(({ index, 0: whole, 2: release = '', 3: before = '', 4: changed = '' }) => {
    const markers = [0];
    for (const side of [release, before, changed]) markers.push((markers.at(-1) ?? 0) + side.split('\n').length);
    return { from: index, to: index + whole.length, release, changed, markers };
  });
}
