import { limits } from '../../proto/limits.ts';
import { isLockFile } from '../jail/locks.ts';
import { fingerprintOf } from './fingerprint.ts';
import { LABELS, longestMarker, splitMarked } from './hunks.ts';
import type { Merge } from './merger.ts';
import { gitFailed, tryGit } from './process.ts';
import type { Step } from './series.ts';
import { type Entry, isFile, pathText, type Trees } from './trees.ts';
import type { Conflict, Stop, Version } from './types.ts';

export type Side = Entry & { path: string };

/** One file that a merge could not settle. */
export interface Clash {
  kind: Conflict['kind'];
  fingerprint: string;
  /** Where the answer goes unless it says otherwise. */
  path: string;
  /** Where the merged tree holds a version of it, all to be cleared. */
  debris: string[];
  before?: Side;
  changed?: Side;
  release?: Side;
}

export const isManifest = (path: string): boolean =>
  /(^|\/)(package\.json|pnpm-workspace\.yaml|Cargo\.toml|pyproject\.toml|go\.mod)$/.test(path);

/** Git reports a conflict in pieces, under names of its own making; this gathers each file's. */
export async function clashesOf(merge: Merge, step: Step, onto: string, trees: Trees): Promise<Clash[]> {
  const noted = (type: string) => merge.notes.filter((note) => note.type.includes(type));
  const files = new Map(merge.files);
  const drafts: Omit<Clash, 'fingerprint'>[] = [];

  for (const { paths } of noted('rename/rename')) {
    const [old = '', theirs = '', ours = ''] = paths;
    const [before, release, changed] = await Promise.all(
      [
        [step.from, old],
        [onto, theirs],
        [step.to, ours],
      ].map(async ([tree = '', path = '']) => {
        const entry = await trees.entry(tree, path);
        return entry && { ...entry, path };
      }),
    );
    // A name that another file wants too stays a conflict of its own.
    const debris = paths.filter(
      (path) => !(files.get(path)?.release && files.get(path)?.changed) && files.delete(path),
    );
    drafts.push({ kind: 'rename_rename', path: theirs, debris, before, release, changed });
  }

  const aside = new RegExp(`~(${onto}|${step.to})(_\\d+)?$`);
  for (const [path, pieces] of Map.groupBy(files, ([name]) => name.replace(aside, ''))) {
    const debris = pieces.map(([name]) => name);
    const [before, release, changed] = (['before', 'release', 'changed'] as const).map((side) => {
      const entry = pieces.map(([, stages]) => stages[side]).find(Boolean);
      return entry && { ...entry, path };
    });
    const has = (type: string) => noted(type).some((note) => note.paths.some((each) => debris.includes(each)));
    let kind: Clash['kind'] = before ? 'content' : 'add_add';
    if (!release || !changed) kind = 'modify_delete';
    if (has('distinct')) kind = 'type';
    if (has('file/directory')) kind = 'file_folder';
    drafts.push({ kind, path, debris, before, release, changed });
  }
  return drafts.map((draft) => {
    const { kind, path, before, changed, release } = draft;
    const sides = [before, changed, release].map((side) => side && [side.path, side.mode, side.id]);
    return { ...draft, fingerprint: fingerprintOf(kind, path, sides) };
  });
}

/** `git merge-file` on three texts. */
export async function mergeTexts(trees: Trees, ids: string[], size: number): Promise<{ clean: boolean; text: Buffer }> {
  const labels = LABELS.flatMap((label) => ['-L', label]);
  const style = ['--diff3', '--diff-algorithm=histogram', `--marker-size=${size}`];
  const args = ['merge-file', '-p', '--object-id', ...style, ...labels, ...ids];
  const { code, stdout, stderr } = await tryGit(trees.repo.place, args);
  if (code > 127) throw gitFailed('merge-file', stderr);
  return { clean: code === 0, text: stdout };
}

export const isBinary = (content: Buffer): boolean => content.subarray(0, 8000).includes(0);

function explain({ kind, path, changed, release }: Clash): string {
  const name = pathText(path);
  switch (kind) {
    case 'add_add':
      return `The change and the release each add ${name}. Send the file as it should be.`;
    case 'modify_delete':
      return changed
        ? `The release deletes ${name}, which the change edits or moves. Delete it too, or send its content, with a path if it belongs elsewhere.`
        : `The change deletes ${name}, which the release edits or moves. Delete it, or send its content.`;
    case 'rename_rename':
      return `The release renames this file to ${name}, and the change to ${pathText(changed?.path ?? '')}. Send the path that it should have, with its content if both edited it.`;
    case 'file_folder':
      return `${name} is a file in the ${release ? 'release' : 'change'} and a folder in the ${release ? 'change' : 'release'}. Send another path for the file, or delete it.`;
    case 'type':
      return `${name} is a file on one side and a link or submodule on the other. Send its content as a file, another path for the change's version, or delete it.`;
    default:
      return `The change and the release both edit ${name}. Send the file as it should be.`;
  }
}

/** A conflict where there is text to combine; else a question, of which side to take. */
export async function stopOf(clash: Clash, change: string, trees: Trees): Promise<Stop> {
  const { kind, fingerprint } = clash;
  const path = pathText(clash.path);
  const sides = [clash.release, clash.before, clash.changed];
  const blobs = sides.map((side) => (side?.mode === '160000' ? undefined : side));
  const sizes = await Promise.all(blobs.map((side) => (side ? trees.size(side.id) : 0)));
  const tooLarge = sizes.some((size) => size > limits.git.fileBytes);
  const contents = await Promise.all(blobs.map((side) => (side && !tooLarge ? trees.read(side.id) : undefined)));
  const binary = contents.some((content) => content && isBinary(content));
  const files = [clash.release, clash.changed].filter((side) => side && isFile(side)).length;
  const bothEdited = kind === 'content' || kind === 'add_add';
  if (
    tooLarge ||
    (bothEdited && binary) ||
    (files === 0 && (bothEdited || (!blobs[0] && !blobs[2]) || kind === 'type'))
  ) {
    const what = tooLarge ? 'too large to combine' : files > 0 ? 'binary' : 'a link or a submodule';
    return {
      type: 'question',
      fingerprint,
      change,
      kind: 'side',
      path,
      text: `The copy and the release both changed ${path}, which is ${what}. Which one should the copy have?`,
      options: [
        { id: 'ours', label: clash.changed ? "Ours: the copy's version" : 'Ours: as in the copy, without it' },
        {
          id: 'theirs',
          label: clash.release ? "Theirs: the release's version" : 'Theirs: as in the release, without it',
        },
      ],
    };
  }

  const [release = null, before = null, changed = null] = sides.map((side, at): Version | null => {
    const content = contents[at] ?? Buffer.from(`Subproject commit ${side?.id}\n`);
    return side ? { path: pathText(side.path), mode: side.mode, content: content.toString('base64') } : null;
  });
  const conflict: Conflict = {
    type: 'conflict',
    fingerprint,
    change,
    kind,
    path,
    text: explain(clash),
    before,
    changed,
    release,
  };
  if (bothEdited && isLockFile(path)) conflict.lockFile = {};
  if (files < 2 || binary) return conflict;

  const empty = blobs[1] ? '' : await trees.writeBlob(Buffer.alloc(0));
  const size = Math.max(7, longestMarker(...contents.map((content) => content?.toString('latin1') ?? '')) + 1);
  const { text } = await mergeTexts(
    trees,
    blobs.map((side) => side?.id ?? empty),
    size,
  );
  const { hunks } = splitMarked(text.toString('latin1'));
  const likeness = bothEdited && hunks.length > 0 ? fingerprintOf(clash.path, hunks) : undefined;
  return { ...conflict, marked: text.toString('base64'), likeness };
}
