import type { ShownRequest as Request } from '../../../proto/actions.ts';
import { Code } from '../../ui/code.tsx';
import { visible } from './visible.ts';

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
