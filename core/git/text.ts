import { isAscii, isUtf8 } from 'node:buffer';
import { Refusal } from '../../proto/errors.ts';

/** How a file is saved. A trait is missing where the file does not show it. */
export interface Form {
  encoding?: 'utf8' | 'latin1';
  newline?: '\n' | '\r\n' | 'mixed';
  bom?: boolean;
  finalNewline?: boolean;
}

const BOM = '\ufeff';

/** Latin-1 maps every byte to a character and back, so any other single-byte encoding survives it too. */
export const decodeFile = (bytes: Buffer): string => bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');

function formOf(bytes: Buffer | undefined): Form {
  if (!bytes?.length) return {};
  const raw = bytes.toString('latin1');
  const [crlf, lf] = [raw.includes('\r\n'), /(?<!\r)\n/.test(raw)];
  return {
    encoding: isAscii(bytes) ? undefined : isUtf8(bytes) ? 'utf8' : 'latin1',
    newline: crlf ? (lf ? 'mixed' : '\r\n') : lf ? '\n' : undefined,
    bom: raw.startsWith('\xef\xbb\xbf'),
    finalNewline: raw.endsWith('\n'),
  };
}

/** Each trait is the release's, unless the change altered it. */
export function mergedForm(before?: Buffer, changed?: Buffer, release?: Buffer): Form {
  const [was, ours, theirs] = [formOf(before), formOf(changed), formOf(release)];
  const pick = <K extends keyof Form>(trait: K) =>
    theirs[trait] === was[trait] ? (ours[trait] ?? theirs[trait]) : (theirs[trait] ?? ours[trait]);
  return { encoding: pick('encoding'), newline: pick('newline'), bom: pick('bom'), finalNewline: pick('finalNewline') };
}

/** Gives each line the ending that it has in these files, where an editor made them all alike. */
function restoreEndings(text: string, originals: string[]): string {
  if (text.includes('\r\n') && /(?<!\r)\n/.test(text)) return text;
  const rows = originals.flatMap((original) => [...original.matchAll(/([^\n]*?)(\r?\n)/gy)]);
  const endings = Map.groupBy(rows, ([, line]) => line);
  let last = rows[0]?.[2] ?? '\n';
  return text.replace(/([^\n]*?)\r?\n/gy, (_, line: string) => {
    const known = endings.get(line);
    last = (known && known.length > 1 ? known.shift() : known?.[0])?.[2] ?? last;
    return line + last;
  });
}

/** Text as the bytes that its file would hold. Clients and editors lose line endings, a BOM and the encoding. */
export function encodeText(text: string, form: Form, originals: Buffer[]): Buffer {
  const { newline, encoding } = form;
  let body = text.startsWith(BOM) ? text.slice(1) : text;
  if (newline === 'mixed') body = restoreEndings(body, originals.map(decodeFile));
  else if (newline) body = body.replace(/\r?\n/g, newline);
  if (!body.isWellFormed() || (encoding === 'latin1' && /[\u0100-\uffff]/.test(body))) {
    throw new Refusal(
      'resolution_refused',
      `The text has characters that this ${encoding === 'latin1' ? 'Latin-1' : 'UTF-8'} file cannot hold. Leave them out, or send the exact bytes with encoding "base64".`,
    );
  }
  const bom = encoding !== 'latin1' && (form.bom ?? text.startsWith(BOM));
  return Buffer.from(bom ? BOM + body : body, encoding ?? 'utf8');
}
