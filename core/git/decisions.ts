import { isUtf8 } from 'node:buffer';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { isBinary } from './conflicts.ts';
import { linesOf, splitMarked } from './hunks.ts';
import { decodeFile, encodeText, mergedForm } from './text.ts';
import type { Conflict, Decision, Question, Resolution, Version } from './types.ts';

const CONTEXT_LINES = 5;

const refused = (message: string) => new Refusal('resolution_refused', message);
const bytesOf = (version: Version | null) => (version ? Buffer.from(version.content, 'base64') : undefined);
const markedOf = ({ marked }: Conflict) => Buffer.from(marked ?? '', 'base64').toString('latin1');

export interface HunkView {
  /** Where it starts in `merged`, from 1. */
  line: number;
  above: string;
  before: string;
  changed: string;
  release: string;
  below: string;
}

export interface ConflictView {
  /** Latin-1 files are shown as text too, and saved as Latin-1 again. */
  encoding: 'utf8' | 'latin1' | 'base64';
  before: string | null;
  changed: string | null;
  release: string | null;
  /** Both sides merged, with markers. */
  merged?: string;
  hunks: HunkView[];
}

export function viewConflict(conflict: Conflict): ConflictView {
  const files = [conflict.before, conflict.changed, conflict.release].map(bytesOf);
  const binary = files.some((file) => file && isBinary(file));
  const [before = null, changed = null, release = null] = files.map(
    (file) => file && (binary ? file.toString('base64') : decodeFile(file)),
  );
  const encoding = binary ? 'base64' : files.every((file) => !file || isUtf8(file)) ? 'utf8' : 'latin1';
  const show = (raw: string) => decodeFile(Buffer.from(raw, 'latin1'));
  const marked = markedOf(conflict);
  const { agreed, hunks } = conflict.kind === 'tests' ? { agreed: [], hunks: [] } : splitMarked(marked);
  let next = 1;
  const views = hunks.map((hunk, at) => {
    const above = linesOf(agreed[at] ?? '');
    const line = next + above.length;
    next = line + 4 + linesOf(hunk.release + hunk.before + hunk.changed).length;
    return {
      line,
      above: show(above.slice(-CONTEXT_LINES).join('')),
      before: show(hunk.before),
      changed: show(hunk.changed),
      release: show(hunk.release),
      below: show(
        linesOf(agreed[at + 1] ?? '')
          .slice(0, CONTEXT_LINES)
          .join(''),
      ),
    };
  });
  const merged = conflict.marked === undefined ? undefined : show(marked);
  return { encoding, before, changed, release, merged, hunks: views };
}

function fromBase64(text: string): Buffer {
  const bare = text.replace(/\s/g, '');
  const bytes = Buffer.from(bare, 'base64');
  const same = (encoding: 'base64' | 'base64url') =>
    bytes.toString(encoding).replace(/=+$/, '') === bare.replace(/={1,2}$/, '');
  if (same('base64') || same('base64url')) return bytes;
  throw refused('The content is not base64. Send it as base64, or leave out "encoding" to send text.');
}

function contentOf(conflict: Conflict, { content, hunks: answers, encoding }: Resolution): Buffer {
  const [before, changed, release] = [conflict.before, conflict.changed, conflict.release].map(bytesOf);
  const sides = [release, changed].filter((file) => file !== undefined);
  const form = mergedForm(before, changed, release);
  if (encoding !== 'base64' && (content !== undefined || answers) && sides.some(isBinary)) {
    throw refused(`${conflict.path} is binary. Send its bytes with encoding "base64".`);
  }
  if (content !== undefined) return encoding === 'base64' ? fromBase64(content) : encodeText(content, form, sides);

  const { agreed, hunks } = splitMarked(markedOf(conflict));
  if (!answers) {
    // A path alone moves the file as it is.
    if (conflict.marked !== undefined && hunks.length === 0) return Buffer.from(conflict.marked, 'base64');
    const only = conflict.marked === undefined && (changed ?? release);
    if (only) return only;
    throw refused(`Both sides edit ${conflict.path}. Send its content along with the path.`);
  }
  if (answers.length !== hunks.length || hunks.length === 0) {
    const next = hunks.length > 0 ? 'Send one text for each, in order' : 'Send the whole file as "content"';
    throw refused(`${conflict.path} has ${hunks.length} conflicting hunks, not ${answers.length}. ${next}.`);
  }
  const parts = answers.flatMap((answer, at) => {
    const after = Buffer.from(agreed[at + 1] ?? '', 'latin1');
    if (encoding === 'base64') return [fromBase64(answer), after];
    const endsFile = at === hunks.length - 1 && after.length === 0;
    const bare = answer.replace(/\r?\n$/, '');
    const text =
      answer === '' || (endsFile && form.finalNewline === false) ? bare : bare === answer ? `${bare}\n` : answer;
    const own = [hunks[at]?.release, hunks[at]?.changed].map((side) => Buffer.from(side ?? '', 'latin1'));
    return [encodeText(text, { ...form, bom: form.bom && at === 0 && agreed[0] === '' }, own), after];
  });
  return Buffer.concat([Buffer.from(agreed[0] ?? '', 'latin1'), ...parts]);
}

/** A line that one of the versions has is not a marker; nor is an underline in a document. */
function refuseMarkers(conflict: Conflict, content: Buffer): void {
  const marker = /\.(md|markdown|rst|txt|adoc)$/i.test(conflict.path)
    ? /^(?:\xef\xbb\xbf)?(?:<{7,}|>{7,}|\|{7,})(?: .*)?$/gm
    : /^(?:\xef\xbb\xbf)?(?:(?:<{7,}|>{7,}|\|{7,})(?: .*)?|={7})$/gm;
  const versions = [conflict.before, conflict.changed, conflict.release].map(bytesOf);
  const known = new Set(versions.flatMap((file) => file?.toString('latin1').match(marker) ?? []));
  const text = content.toString('latin1');
  const found = text.matchAll(marker).find(([line]) => !known.has(line));
  if (!found) return;
  const line = text.slice(0, found.index).split('\n').length;
  throw refused(
    `Line ${line} is a conflict marker (${found[0].slice(0, 40)}). Send the file with the conflict settled.`,
  );
}

function checkPath(typed: string): string {
  const path = typed.replace(/^\.\//, '');
  // Some file systems read the last forms as ".git" too.
  const unsafe = /^(\.{0,2}|\.git[. ]*(:.*)?|git~1)$/i;
  const names = path.replace(/\p{Cf}/gu, '').split(/[/\\]/);
  if (path.length > 4096 || /\p{Cc}/u.test(path) || names.some((name) => unsafe.test(name) || name.length > 255)) {
    throw refused(`"${typed.slice(0, 200)}" is not a path inside the repository. Give one such as src/index.js.`);
  }
  return path;
}

/** Checks a resolution, and fixes the exact bytes that it stands for. */
export function resolveConflict(conflict: Conflict, resolution: Resolution): Decision {
  const { fingerprint, change, kind, likeness, marked } = conflict;
  const given = [resolution.content !== undefined, resolution.hunks, resolution.delete, resolution.drop].filter(
    Boolean,
  );
  if (given.length > 1 || (given.length === 0 && resolution.path === undefined)) {
    throw new Refusal('invalid_input', 'Send one of "content", "hunks", "delete" and "drop", or a "path" alone.');
  }
  if (resolution.drop) return { fingerprint, kind: 'drop', change };
  const path =
    resolution.path === undefined || resolution.path === conflict.path ? undefined : checkPath(resolution.path);
  const moved = path !== undefined && path !== conflict.path;
  if (moved && (resolution.delete || kind === 'tests')) {
    throw refused(`This applies to ${conflict.path} alone. Leave out "path".`);
  }
  if (kind === 'file_folder' && !moved && !resolution.delete) {
    throw refused(`${conflict.path} is now a folder. Send another "path" for the file, or delete it.`);
  }
  const bytes = resolution.delete ? undefined : contentOf(conflict, resolution);
  if (bytes && bytes.length > 2 * limits.git.fileBytes) {
    throw new Refusal(
      'too_large',
      `A resolution may have ${(2 * limits.git.fileBytes) / 2 ** 20} MB. Send a smaller file.`,
    );
  }
  if (bytes) refuseMarkers(conflict, bytes);
  const content = bytes?.toString('base64');
  if (kind === 'tests') return { fingerprint, kind: 'amend', change, path: conflict.path, content: content ?? null };
  if (content === undefined) return { fingerprint, kind: 'delete' };
  if (moved) return { fingerprint, kind: 'file', path, content };
  return { fingerprint, kind: 'file', content, ...(likeness && { likeness, marked }) };
}

export function answerQuestion({ fingerprint, options }: Question, typed: string): Decision {
  const option = typed.trim().toLowerCase();
  if (options.some(({ id }) => id === option)) return { fingerprint, kind: 'answer', option };
  const offered = options.map(({ id }) => `"${id}"`).join(' or ');
  throw new Refusal('invalid_input', `"${typed.slice(0, 50)}" is not an option of this question. Answer ${offered}.`);
}
