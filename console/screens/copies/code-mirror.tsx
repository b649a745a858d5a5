import { unifiedMergeView } from '@codemirror/merge';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, highlightSpecialChars, lineNumbers } from '@codemirror/view';
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react';

const color = (name: string, percent = 100) => `color-mix(in srgb, var(--color-${name}) ${percent}%, transparent)`;

const theme = EditorView.theme({
  '&': { minHeight: 'inherit', maxHeight: 'inherit', flex: '1', minWidth: '0', fontSize: '12px' },
  '&.cm-focused': { outline: `2px solid ${color('good')}`, outlineOffset: '-2px' },
  '.cm-scroller': { flex: '1', overflow: 'auto', fontFamily: 'var(--font-mono)', lineHeight: '20px' },
  '.cm-content': { caretColor: color('ink') },
  '.cm-gutters': {
    height: 'auto',
    alignSelf: 'stretch',
    background: color('sunken'),
    color: color('muted'),
    borderColor: color('line'),
  },
  '&.cm-merge-b .cm-changedLine': { background: color('good-soft') },
  '&.cm-merge-b .cm-changedText': { background: color('good', 22) },
  '&.cm-merge-b .cm-deletedChunk': { background: color('bad-soft') },
  '&.cm-merge-b .cm-deletedChunk .cm-deletedText': { background: color('bad', 22) },
  '.cm-side-marker': { background: color('warn-soft'), color: color('warn'), fontWeight: '600' },
  '.cm-side-release': { background: color('info-soft') },
  '.cm-side-before': { background: color('sunken'), color: color('muted') },
  '.cm-side-changed': { background: color('good-soft') },
});

/** Graft writes a resolution with the file's own line endings, so the editor needs only one kind. */
export const withLf = (text: string) => text.replaceAll('\r\n', '\n');

/** Brings a place in an editor's text to its top. */
export const reveal = (view: EditorView, at: number) =>
  view.dispatch({ effects: EditorView.scrollIntoView(at, { y: 'start' }) });

/** Left to itself, `reveal` would scroll the page too. */
const revealInPlace = EditorView.scrollHandler.of((view, { head }, { y }) => {
  if (y === 'start') view.scrollDOM.scrollTop = view.lineBlockAt(head).top - 2 * view.defaultLineHeight;
  return y === 'start';
});

interface PaneProps {
  label: string;
  text: string;
  extensions: Extension;
  className: string;
  tools?: ReactNode;
  onView?: (view: EditorView) => void;
}

/** One editor. It reads its text and extensions once, so that a reload of the page's data never undoes typing. */
export function Pane({ label, text, extensions, className, tools, onView }: PaneProps) {
  const parent = useRef<HTMLDivElement>(null);
  const open = useEffectEvent((element: HTMLElement) => {
    const view = new EditorView({
      parent: element,
      doc: withLf(text),
      extensions: [
        EditorView.cspNonce.of([...document.scripts].find(({ nonce }) => nonce)?.nonce ?? ''),
        EditorState.lineSeparator.of('\n'),
        EditorView.clipboardInputFilter.of(withLf),
        EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
        EditorView.lineWrapping,
        lineNumbers(),
        highlightSpecialChars(),
        revealInPlace,
        theme,
        extensions,
      ],
    });
    onView?.(view);
    return () => view.destroy();
  });
  useEffect(() => (parent.current ? open(parent.current) : undefined), []);
  return (
    <Framed label={label} tools={tools}>
      <div ref={parent} className={`flex flex-1 ${className}`} />
    </Framed>
  );
}

function Framed({ label, tools, children }: { label: string; tools?: ReactNode; children: ReactNode }) {
  return (
    <div className="card flex min-w-0 flex-col overflow-hidden">
      <div className="flex min-h-[41px] flex-wrap items-center gap-x-2 gap-y-1.5 border-b bg-sunken px-3 py-1.5">
        <h2 className="mr-auto text-xs font-semibold">{label}</h2>
        {tools}
      </div>
      {children}
    </div>
  );
}

interface VersionProps {
  label: string;
  text: string | null | undefined;
  /** The text to show the differences from. */
  against?: string | null;
  /** The line to start at. */
  line?: number;
  tools?: ReactNode;
}

/** One side of a conflict, to read. */
export function VersionPane({ label, text, against, line = 1, tools }: VersionProps) {
  if (typeof text !== 'string') {
    return (
      <Framed label={label}>
        <p className="grid flex-1 place-items-center p-6 text-muted">The file does not exist here.</p>
      </Framed>
    );
  }
  const differences =
    typeof against === 'string' ? unifiedMergeView({ original: withLf(against), mergeControls: false }) : [];
  const scroll = (view: EditorView) => reveal(view, view.state.doc.line(Math.min(line, view.state.doc.lines)).from);
  return (
    <Pane
      {...{ label, text, tools }}
      className="max-h-48 lg:max-h-72 lg:min-h-24"
      extensions={[EditorState.readOnly.of(true), differences]}
      onView={scroll}
    />
  );
}
