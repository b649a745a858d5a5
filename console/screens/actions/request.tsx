import type { ShownRequest as Request } from '../../../proto/actions.ts';
import { Code } from '../../ui/code.tsx';

/** Spells out characters that would hide or reorder the text around them. */
const visible = (text: string) =>
  text.replace(
    /[\p{Bidi_Control}\u{e0000}-\u{e007f}\u200b\u2060\ufeff]/gu,
    (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`,
  );

export function ShownRequest({ label, request: { method, url, headers, body } }: { label: string; request: Request }) {
  const lines = Object.entries(headers)
    .map(([name, value]) => `\n${name}: ${value}`)
    .join('');
  const content = body ? `\n\n${body}` : '';
  return (
    <Code label={label} text={`${method} ${url}${lines}${content}`}>
      <strong>{method}</strong> {url}
      <span className="text-muted">{lines}</span>
      {visible(content)}
    </Code>
  );
}
