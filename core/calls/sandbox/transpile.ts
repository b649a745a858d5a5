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
  const program = loneFunction ? `export default ${text}` : text;
  try {
    return transform(program, { transforms: ['typescript', 'imports'], disableESTransforms: true }).code;
  } catch (error) {
    const fault = (await exactFault(program)) ?? error;
    const line = (fault as { loc?: { line: number } }).loc?.line;
    return { message: `SyntaxError: ${messageOf(fault).replace(/ \(\d+:\d+\)$/, '')}`, line };
  }
}

/** Sucrase is quick, but puts a fault inside an arrow function at the function's start. */
async function exactFault(program: string): Promise<unknown> {
  const { parse } = await import('@babel/parser');
  try {
    parse(program, { sourceType: 'module', plugins: ['typescript'], allowReturnOutsideFunction: true });
  } catch (error) {
    return error;
  }
}
