import { isObject, type JsonObject } from '../calls/json.ts';

// A spec is read as it comes: a part of the wrong type counts as absent, so that it costs at most its own operation.
export const objectIn = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textIn = (value: unknown): string => (typeof value === 'string' ? value : '');

/** Prose for an agent: one line with no links or markup, ended at a sentence when it has to be cut. */
export function brief(value: unknown, length: number): string {
  if (typeof value !== 'string' || length === 0) return '';
  const text = value
    .slice(0, 2 * length + 200)
    .replace(/!?\[([^[\]]*)\]\([^()]*\)/g, '$1')
    .replace(
      /<\/?(?:a|b|i|p|br|em|strong|code|div|span|ul|ol|li|h\d|note|important)(?: [^<>]*)?\/?>|\[![A-Z]+\]|^> ?/gm,
      ' ',
    )
    .replace(/[\s\0]{2,}|[\t\n\r\0]/g, ' ')
    .trim();
  if (text.length <= length) return text.toWellFormed();
  const sentence = text.lastIndexOf('. ', length);
  if (sentence > length / 3) return text.slice(0, sentence + 1).toWellFormed();
  const word = text.lastIndexOf(' ', length);
  return `${text.slice(0, word > length / 2 ? word : length).toWellFormed()}…`;
}

/** Sentences side by side, each with its full stop. */
export function sentences(...parts: (string | false | undefined)[]): string {
  let text = '';
  for (const part of parts) if (part) text = text ? `${text}${/[.!?…:]$/.test(text) ? '' : '.'} ${part}` : part;
  return text;
}
