import { mayPass, messageOf, Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { isObject, type JsonObject } from '../calls/json.ts';
import { decoded } from '../calls/routes.ts';
import { fetchUnlessBusy, parseDocument, type Send, unreadable } from './document.ts';

const OTHER_FILE = /\$ref["']?\s*:\s*["']?[^#"'\s{]/;
const AT_ONCE = 8;

export const cannotCompile = (reason: string, details?: Record<string, unknown>): Refusal =>
  new Refusal('cannot_compile', reason, details);

/** Makes each reference of a file absolute, and gives the files that they name. */
function absolutise(document: unknown, url: URL | undefined): Set<string> {
  const files = new Set<string>();
  // YAML anchors can share a node, or hold themselves.
  const nodes = new Set([document]);
  for (const node of nodes) {
    if (typeof node !== 'object' || node === null) continue;
    if (isObject(node) && typeof node.$ref === 'string') {
      const [path = '', pointer = ''] = node.$ref.split('#');
      const file = URL.parse(path, url?.href)?.href ?? path;
      node.$ref = `${file}#${pointer}`;
      files.add(file);
    }
    for (const [key, child] of Object.entries(node)) {
      const isExample = key === 'examples' && ('schema' in node || 'schemas' in node);
      if (typeof child === 'object' && !isExample) nodes.add(child);
    }
  }
  return files;
}

/** A spec's files. References are followed when asked for, since most of a large spec describes replies. */
export class References {
  /** Of each further file, by its address. */
  readonly checksums = new Map<string, number>();
  /** Parsed files, or why one could not be read. The spec itself is under the empty name too. */
  readonly #files = new Map<string, unknown>();
  readonly #targets = new Map<string, unknown>();

  constructor(root: unknown) {
    this.#files.set('', root);
  }

  /** Reads every file that the spec refers to, through `send` alone: no reference reaches a local file. */
  async load(text: string, url: URL | undefined, send: Send, evenInPart = false): Promise<void> {
    if (!OTHER_FILE.test(text)) return;
    const root = this.#files.get('');
    if (url) this.#files.set(url.href.replace(/#.*/, ''), root);
    const waiting = absolutise(root, url);
    let bytes = text.length;
    const read = async (file: string) => {
      try {
        if (!URL.canParse(file))
          throw new Error('a pasted spec has no address to find it from; bundle it into one file');
        if (!/^https?:/.test(file)) throw new Error('only http and https references are followed');
        const fetched = await fetchUnlessBusy(send, new URL(file));
        if (fetched.status !== 200) throw new Error(`it answered ${fetched.status}`);
        const document = await parseDocument(fetched.text, 'It');
        bytes += fetched.text.length;
        this.checksums.set(file, fetched.checksum);
        this.#files.set(file, document);
        for (const next of absolutise(document, fetched.url)) waiting.add(next);
        if (!this.#files.has(fetched.url.href)) this.#files.set(fetched.url.href, document);
      } catch (error) {
        // A spec is tried again rather than read in part. Another host may be gone for good.
        if (!evenInPart && mayPass(error) && new URL(file).origin === url?.origin) throw error;
        this.#files.set(file, cannotCompile(`It refers to ${file}, which could not be read: ${messageOf(error)}`));
      }
    };
    for (;;) {
      const batch = [...waiting].filter((file) => !this.#files.has(file)).slice(0, AT_ONCE);
      if (batch.length === 0) return;
      if (waiting.size > limits.specs.files || bytes > limits.specs.bytes) {
        const most = `${limits.specs.files} files or ${limits.specs.bytes} bytes`;
        throw unreadable(`The spec refers to more than ${most}. Give a smaller one, bundled into one file.`);
      }
      await Promise.all(batch.map(read));
    }
  }

  /** What a reference points at, or `undefined`. Refuses when its file could not be read. */
  target(reference: string): unknown {
    if (this.#targets.has(reference)) return this.#targets.get(reference);
    const [file = '', pointer = ''] = reference.split('#');
    let node = this.#files.get(file);
    if (node instanceof Refusal) throw node;
    if (pointer && !pointer.startsWith('/')) node = undefined;
    for (const step of pointer.split('/').slice(1)) {
      const key = decoded(step).replaceAll('~1', '/').replaceAll('~0', '~');
      node = typeof node === 'object' && node && Object.hasOwn(node, key) ? (node as JsonObject)[key] : undefined;
    }
    this.#targets.set(reference, node);
    return node;
  }

  /** A path item, parameter, body or response, past any chain of references. */
  follow(start: unknown): JsonObject {
    let node = start;
    for (let hops = 0; isObject(node) && typeof node.$ref === 'string'; hops++) {
      const target = this.target(node.$ref);
      if (!isObject(target) || hops > limits.request.depth) {
        throw cannotCompile(`It refers to ${node.$ref}, which the spec does not define.`);
      }
      node = Object.keys(node).length > 1 ? { ...target, ...node, $ref: target.$ref } : target;
    }
    return isObject(node) ? node : {};
  }
}
