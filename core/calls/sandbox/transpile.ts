import { messageOf } from '../../../proto/errors.ts';
import type { Diagnostic } from './messages.ts';

/** Blanks a Markdown fence around the whole source, keeping the line numbers. */
const unfenced = (source: string) =>
  source.trimStart().startsWith('```') ? source.replace(/^[ \t]*```\w*[ \t\r]*$/gm, '') : source;

/**
 * TypeScript to the body of an async function that fills `exports`, line for line.
 * Being a function's body, it may also be bare statements with `return`.
 */
export async function transpile(source: string): Promise<string | Diagnostic> {
  const { transform } = await import('sucrase');
  const text = unfenced(source.replace(/^\uFEFF/, ''));
  const loneFunction = /^\s*(async\s*)?(function\s*\(|(\([^()]*\)|\w+)\s*=>)/.test(text);
  try {
    const options = { transforms: ['typescript' as const, 'imports' as const], disableESTransforms: true };
    return transform(loneFunction ? `export default ${text}` : text, options).code;
  } catch (error) {
    const line = (error as { loc?: { line: number } }).loc?.line;
    return { message: `SyntaxError: ${messageOf(error).replace(/ \(\d+:\d+\)$/, '')}`, line };
  }
}
