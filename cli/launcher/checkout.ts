// Makes a checkout ready to run. Node runs this file as it is, before any package is installed.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../proto/errors.ts';
import { tryLock } from '../data/lock.ts';
import { build } from './build.ts';
import { installPackages } from './packages.ts';
import { root } from './step.ts';

try {
  mkdirSync(join(root, 'dist/.build'), { recursive: true });
  while (!tryLock(join(root, 'dist/.build/lock'))) await sleep(200);
  await installPackages();
  if (process.argv[2] !== 'exec') await build();
} catch (error) {
  console.error(`graft: ${messageOf(error)}`);
  process.exitCode = 1;
}
