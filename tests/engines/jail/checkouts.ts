import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { removeJailed } from '../../../core/jail/cell.ts';
import { Jail, type JailOptions } from '../../../core/jail/jail.ts';

export const root = mkdtempSync(join(tmpdir(), 'graft-jail-'));
afterAll(() => removeJailed(root));

export const closed = { allowedHosts: [], ownPorts: [] };

/** A new folder with these files; an object is written as JSON. Scripts are executable. */
export function folderWith(files: Record<string, string | Buffer | object> = {}): string {
  const dir = mkdtempSync(join(root, 'folder-'));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    const text = typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content);
    writeFileSync(join(dir, path), text, { mode: String(text).startsWith('#!') ? 0o755 : 0o644 });
  }
  return dir;
}

export const jailWith = (options: Partial<JailOptions> = {}) =>
  new Jail({ workDir: join(root, 'cells'), hidden: [], ...options });
