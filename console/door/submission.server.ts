import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';

/** A posted form, read as the capabilities take their input. */
export class Submission {
  readonly #entries: FormData;

  constructor(entries: FormData) {
    this.#entries = entries;
  }

  text(name: string): string {
    return this.list(name)[0] ?? '';
  }

  /** A field left blank is a field not given. */
  optional(name: string): string | undefined {
    return this.text(name).trim() ? this.text(name) : undefined;
  }

  list(name: string): string[] {
    return this.#entries.getAll(name).filter((value) => typeof value === 'string');
  }

  checked(name: string): boolean {
    return this.#entries.has(name);
  }

  words(name: string): string[] {
    return this.text(name).match(/[^\s,]+/g) ?? [];
  }

  /** Lines such as `Name: value` or `NAME=value`. */
  pairs(name: string, separator: ':' | '='): Record<string, string> {
    const lines = this.text(name).match(/^.*\S.*$/gm) ?? [];
    return Object.fromEntries(
      lines.map((line, index) => {
        const at = line.indexOf(separator);
        if (at < 1) throw invalid(name, `Line ${index + 1} needs a name, then "${separator}", then a value.`);
        return [line.slice(0, at).trim(), line.slice(at + 1).trim()];
      }),
    );
  }

  json(name: string): unknown {
    const text = this.optional(name)?.trim();
    try {
      return text && JSON.parse(text);
    } catch (error) {
      throw invalid(name, `This is not JSON. ${(error as SyntaxError).message}.`);
    }
  }

  file(name: string): File | undefined {
    const file = this.#entries.get(name);
    return file instanceof File && file.name ? file : undefined;
  }

  /** Puts each fault of a refusal beside its field. `placed` says that none is left over. */
  place({ details }: Refusal): { fields: Record<string, string>; placed: boolean } {
    const faults = Object.entries(details.fields ?? {}).map(([path, fault]) => [path.split('.')[0] ?? '', `${fault}`]);
    const placed = faults.length > 0 && faults.every(([name = '']) => this.#entries.has(name));
    return { fields: Object.fromEntries(faults), placed };
  }
}

export const invalid = (field: string, fault: string) =>
  new Refusal('invalid_input', fault, { fields: { [field]: fault } });

const AMPERSAND = 0x26;

export async function readForm(request: Request, maxBytes: number): Promise<Submission> {
  const isUrlEncoded = /urlencoded/i.test(request.headers.get('content-type') ?? '');
  let [bytes, fields] = [0, 1];
  const isOver = () => bytes > maxBytes || fields > limits.request.entries;
  const counted = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      bytes += chunk.length;
      if (isUrlEncoded && !isOver()) fields += chunk.reduce((count, byte) => count + Number(byte === AMPERSAND), 0);
      if (!isOver()) next.enqueue(chunk);
    },
    // Breaking off sooner would close the connection, and the browser would never see the refusal.
    flush: (next) => (isOver() ? next.error() : undefined),
  });
  try {
    return new Submission(await new Response(request.body?.pipeThrough(counted), request).formData());
  } catch {
    throw isOver()
      ? new Refusal(
          'too_large',
          `This is more than ${maxBytes / 2 ** 20} MB or ${limits.request.entries} fields. Send something smaller.`,
        )
      : new Refusal('invalid_input', 'The form did not arrive whole. Send it again.');
  }
}
