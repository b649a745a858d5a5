import { Check, Copy } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Button } from './button.tsx';

function CopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = copied ? setTimeout(() => setCopied(false), 2000) : undefined;
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <Button
      tone="quiet"
      small
      icon={copied ? Check : Copy}
      aria-description={label}
      onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(true))}
    >
      <span aria-live="polite">{copied ? 'Copied' : 'Copy'}</span>
    </Button>
  );
}

interface CodeProps {
  label: string;
  text: string;
  /** Starts at the end, where a log says how it ended. */
  tail?: boolean;
  /** The text, marked up. */
  children?: ReactNode;
}

/** Long lines wrap, so that nothing a person approves can hide past the edge. */
export function Code({ label, text, tail, children }: CodeProps) {
  const block = useRef<HTMLPreElement>(null);
  useEffect(() => {
    if (tail && text) block.current?.scrollTo({ top: block.current.scrollHeight });
  }, [tail, text]);
  return (
    <figure className="min-w-0 overflow-hidden rounded-lg border bg-sunken">
      <figcaption className="flex items-center justify-between gap-2 border-b py-0.5 pr-0.5 pl-3 text-xs font-medium text-muted">
        {label}
        <CopyButton text={text} label={label} />
      </figcaption>
      <pre
        ref={block}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard has to be able to scroll it
        tabIndex={0}
        className="max-h-96 overflow-auto px-3 py-2.5 text-xs/5 whitespace-pre-wrap -outline-offset-2"
      >
        {children ?? text}
      </pre>
    </figure>
  );
}

function colorsOf(line: string): string {
  if (line.startsWith('+')) return 'bg-good-soft text-good';
  if (line.startsWith('-')) return 'bg-bad-soft text-bad';
  return line.startsWith('@@') ? 'text-muted' : '';
}

/** A unified diff. */
export function Difference({ label, text }: CodeProps) {
  return (
    <Code label={label} text={text}>
      {text.split('\n').map((line, at) => (
        <span key={at} className={`-mx-3 block min-h-5 px-3 ${colorsOf(line)}`}>
          {line}
        </span>
      ))}
    </Code>
  );
}
