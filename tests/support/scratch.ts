import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, TestRunner } from 'vitest';

const lasting = [];
process.once('exit', () => lasting.map((remove) => remove()));

/** A private folder that goes with the test or, outside one, with the process. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'graft-scratch-'));
  const remove = () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  if (TestRunner.getCurrentTest()) onTestFinished(remove);
  else lasting.push(remove);
  return folder;
}
