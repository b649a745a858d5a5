import { stripVTControlCharacters } from 'node:util';
import { limits } from '../../proto/limits.ts';

/** Keeps the start and the end of what a run prints. */
export class Log {
  readonly #head: Buffer[] = [];
  #tail: Buffer[] = [];
  #headBytes = 0;
  #tailBytes = 0;
  bytes = 0;

  add(chunk: Buffer): void {
    this.bytes += chunk.length;
    if (this.#headBytes < limits.jail.logBytes / 4) {
      this.#head.push(chunk);
      this.#headBytes += chunk.length;
      return;
    }
    this.#tail.push(chunk);
    this.#tailBytes += chunk.length;
    if (this.#tailBytes > 2 * limits.jail.logBytes) this.#trim();
  }

  /** Plain text that a database can hold. */
  text(): string {
    this.#trim();
    const lost = this.bytes - this.#headBytes - this.#tailBytes;
    const gap = Buffer.from(lost > 0 ? `\n[${lost} bytes left out]\n` : '');
    const text = Buffer.concat([...this.#head, gap, ...this.#tail]).toString();
    return stripVTControlCharacters(text).replaceAll('\0', '').replace(/\r\n?/g, '\n');
  }

  #trim(): void {
    const kept = Buffer.concat(this.#tail).subarray(-Math.max(1, limits.jail.logBytes - this.#headBytes));
    this.#tail = [kept];
    this.#tailBytes = kept.length;
  }
}

/** Where runners start to explain a failure, the most telling first. */
const OPENINGS = [
  /^(✖ failing tests:|=+ (FAILURES|ERRORS) =+|\d+ failing|⎯+ Failed (Tests|Suites).*|failures:|Summary of all failing tests)$/,
  /^(not ok\b|--- FAIL|FAIL\b|FAILED\b|● |✖ |✘ |panic:|Traceback \(most recent|error(\[E\d+\])?:|\w*Error\b)/,
  /^(npm (error|ERR!)|ERR_PNPM|ERROR\b|make.{0,8}: \*\*\*)|\berror\b/,
];

/** The lines where a log first explains a failure, and its last lines, which hold the count. */
export function failingPart(log: string): string {
  const { failingLines, failingLineLength } = limits.jail;
  const lines = log.trimEnd().split('\n');
  const shown = (part: string[]) => part.map((line) => line.slice(0, failingLineLength)).join('\n');
  const found = OPENINGS.map((opening) => lines.findIndex((line) => opening.test(line.slice(0, 200).trim())));
  const start = Math.max(0, (found.find((at) => at >= 0) ?? lines.length) - 5);
  if (lines.length - start <= failingLines) return shown(lines.slice(-failingLines));
  const closing = failingLines / 4;
  return shown([...lines.slice(start, start + failingLines - closing), '…', ...lines.slice(-closing)]);
}
