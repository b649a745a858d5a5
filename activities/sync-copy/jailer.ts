import { randomUUID } from 'node:crypto';
import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { dataDir, folderOf } from '../../api/copies/caches.ts';
import { Standings } from '../../api/copies/standings.ts';
import { Settings } from '../../api/persons/settings.ts';
import { inBackground } from '../../api/platform/log.ts';
import { checkout } from '../../core/git/checkout.ts';
import type { Tag } from '../../core/git/types.ts';
import { removeJailed } from '../../core/jail/cell.ts';
import { Jail, type TestRequest } from '../../core/jail/jail.ts';
import type { Regenerated, Verdict } from '../../core/jail/verdict.ts';
import type { Workspace } from './workspace.ts';

/** A commit, and the release whose tag its checkout has. */
export interface Revision {
  commit: string;
  release?: Tag;
}

/** Runs a copy's untrusted commands, each in a checkout of its own that is then thrown away. */
@Injectable()
export class Jailer {
  private readonly jail = new Jail({ workDir: join(dataDir, 'jail'), hidden: [dataDir] });
  private readonly inUse = new Set<string>();

  constructor(
    private readonly settings: Settings,
    private readonly standings: Standings,
  ) {}

  test(work: Workspace, revision: Revision, test: string): Promise<Verdict> {
    const install = work.copy.installCommand ?? undefined;
    return this.within(work, revision, (request) => this.jail.runTests({ ...request, test, install }));
  }

  regenerate(work: Workspace, revision: Revision, path: string): Promise<Regenerated> {
    return this.within(work, revision, (request) => this.jail.regenerateLock({ ...request, path }));
  }

  private async within<T>(
    work: Workspace,
    revision: Revision,
    run: (request: Omit<TestRequest, 'test'>) => Promise<T>,
  ): Promise<T> {
    const { copy, cache, signal } = work;
    const folder = folderOf(copy.id, 'checkouts');
    const dir = join(folder, randomUUID());
    this.inUse.add(dir);
    try {
      await mkdir(folder, { recursive: true });
      const [{ policy }] = await Promise.all([this.settings.egress(), checkout(cache, { ...revision, into: dir })]);
      return await run({
        dir,
        policy,
        signal,
        env: this.standings.testEnvOf(copy),
        cacheDir: folderOf(copy.id, 'packages'),
      });
    } finally {
      this.inUse.delete(dir);
      inBackground('remove a checkout', this.clear(folder));
    }
  }

  /** Takes what a killed worker left, too. */
  private async clear(folder: string): Promise<void> {
    const dirs = (await readdir(folder)).map((name) => join(folder, name));
    await Promise.all(dirs.filter((dir) => !this.inUse.has(dir)).map(removeJailed));
  }
}
