import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { Decoration, EditorView, keymap } from '@codemirror/view';
import { useMemo, useRef, useState } from 'react';
import { useBeforeUnload, useBlocker } from 'react-router';
import type { ConflictView } from '../../../proto/stops.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { useSending } from '../../ui/form.tsx';
import { count } from '../../ui/words.ts';
import { Pane, reveal, VersionPane, withLf } from './code-mirror.tsx';
import { type MarkedHunk, markedHunks } from './markers.ts';

/** A hunk's sides, in the order in which its markers open them. */
const sides = ['release', 'before', 'changed'];

const highlightHunks = EditorView.decorations.compute(['doc'], ({ doc }) =>
  Decoration.set(
    markedHunks(doc.toString()).flatMap(({ from, to, markers }) => {
      const first = doc.lineAt(from).number;
      return Array.from({ length: doc.lineAt(to - 1).number - first + 1 }, (_, offset) => {
        const side = markers.includes(offset) ? 'marker' : sides[markers.findLastIndex((at) => at < offset)];
        return Decoration.line({ class: `cm-side-${side}` }).range(doc.line(first + offset).from);
      });
    }),
  ),
);

const settlements: Record<string, (hunk: MarkedHunk) => string> = {
  'Keep yours': ({ changed }) => changed,
  "Keep the release's": ({ release }) => release,
  'Keep both': ({ release, changed }) => release + changed,
};

/** Asks before an edit that was not submitted is left behind. */
function Unsaved({ edited }: { edited: boolean }) {
  const guarded = !useSending() && edited;
  const blocker = useBlocker(guarded);
  useBeforeUnload((event) => guarded && event.preventDefault());
  if (blocker.state !== 'blocked') return null;
  return (
    <Dialog title="Leave without submitting?" onClose={blocker.reset}>
      <p className="mb-5 text-muted">Your edits to this file would be lost.</p>
      <div className="flex justify-end gap-2">
        <Button onClick={blocker.reset}>Keep editing</Button>
        <Button tone="danger" onClick={blocker.proceed}>
          Leave
        </Button>
      </div>
    </Dialog>
  );
}

/** The file's three versions, and under them the resolution, which it gives its form as `resolved`. */
export function Editor({ conflict: { before, changed, release, merged, hunks } }: { conflict: ConflictView }) {
  const start = withLf(merged ?? changed ?? release ?? '');
  const [content, setContent] = useState(start);
  const view = useRef<EditorView>(null);
  const left = useMemo(() => markedHunks(content), [content]);
  const [next] = left;

  const showNext = (editor: EditorView) => {
    const [hunk] = markedHunks(editor.state.doc.toString());
    if (hunk) reveal(editor, hunk.from);
    return hunk;
  };
  const replace = (from: number, to: number, insert: string) => {
    view.current?.dispatch({ changes: { from, to, insert }, selection: { anchor: from } });
    if (view.current && !showNext(view.current)) view.current.focus();
  };
  const whole = (text: string | null | undefined) => (
    <Button small tone="quiet" onClick={() => replace(0, content.length, withLf(text ?? ''))}>
      Use this version
    </Button>
  );
  const line = hunks?.[0]?.line;

  return (
    <div data-wide className="grid grid-cols-1 gap-3 lg:grid-cols-3">
      <VersionPane label="Before your change" text={before} line={line} />
      <VersionPane label="With your change" text={changed} against={before} line={line} tools={whole(changed)} />
      <VersionPane label="In the new release" text={release} against={before} line={line} tools={whole(release)} />
      <div className="lg:col-span-3">
        <Pane
          label="Resolution"
          text={start}
          className="max-h-[60dvh] min-h-48"
          extensions={[
            history(),
            keymap.of([...defaultKeymap, ...historyKeymap]),
            highlightHunks,
            EditorView.updateListener.of(({ docChanged, state }) => docChanged && setContent(state.doc.toString())),
          ]}
          onView={(editor) => {
            view.current = editor;
            showNext(editor);
          }}
          tools={
            <>
              <span aria-live="polite" className="text-xs text-muted">
                {next ? `${count(left.length, 'conflict')} left. For the first:` : 'No conflict is marked.'}
              </span>
              {next && (
                <div className="flex flex-wrap gap-1.5">
                  {Object.entries(settlements).map(([label, settle]) => (
                    <Button key={label} small onClick={() => replace(next.from, next.to, settle(next))}>
                      {label}
                    </Button>
                  ))}
                </div>
              )}
            </>
          }
        />
      </div>
      <input type="hidden" name="resolved" value={content} />
      <Unsaved edited={content !== start} />
    </div>
  );
}
