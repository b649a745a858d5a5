import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { isSigned } from '../../core/forges/signature.ts';
import { id as anId, type Input } from '../../proto/capability.ts';
import { createCopyWebhook } from '../../proto/copies.ts';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { Database } from '../database/database.ts';
import { Sweeps } from '../database/sweeps.ts';
import type { PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { environment } from '../platform/environment.ts';
import { notFound } from '../platform/input.ts';
import { Workflows } from '../temporal/workflows.ts';
import { Vault } from '../vault/vault.ts';
import { Copy, Stop, Sync } from './entities.ts';

export const COPY_WEBHOOKS = '/api/webhooks/copies';

/** Which copies are watched, and the webhooks that have one looked at now. A webhook's body decides nothing. */
@Injectable()
export class Watching {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly workflows: Workflows,
    sweeps: Sweeps,
  ) {
    sweeps.add('syncs', async () => {
      const old = { $lt: new Date(Date.now() - limits.agents.useKeptMs) };
      await db.update(Sync, { endedAt: old, log: { $ne: null } }, { log: null });
      await db.update(Sync, { endedAt: old, branch: null, bundle: { $ne: null } }, { bundle: null });
      await db.em.nativeDelete(Stop, { state: 'stale', metAt: old });
    });
  }

  @Serves(createCopyWebhook)
  async createSecret({ personId }: PersonActor, { id }: Input<typeof createCopyWebhook>) {
    const secret = randomBytes(32).toString('hex');
    if (!(await this.db.update(Copy, { id, personId }, { webhookSecret: this.vault.seal(secret) }))) notFound('copy');
    return { url: `${environment.GRAFT_URL}${COPY_WEBHOOKS}/${id}`, secret };
  }

  async receive(copyId: string, body: Buffer, headers: Record<string, unknown>): Promise<void> {
    const id = anId.safeParse(copyId).data;
    const copy = id ? await this.db.em.findOne(Copy, id) : null;
    if (!copy?.webhookSecret || !isSigned(body, headers, this.vault.unseal(copy.webhookSecret))) {
      throw new Refusal('unauthenticated', "The signature is not this copy's. Make a new webhook secret under Copies.");
    }
    this.prompt(copy);
  }

  /** Looks at a copy now. Prompts that come during a look make one more. */
  prompt({ id, personId }: Pick<Copy, 'id' | 'personId'>): void {
    this.workflows.drive({
      type: 'watchCopy',
      id,
      personId,
      copyId: id,
      summary: 'Looking at one copy',
    });
  }

  /** Whoever reads a copy whose pull request is open may just have merged it. */
  freshen(copy: Copy, latest?: Pick<Sync, 'endedAt'> | null): void {
    if (!latest?.endedAt) return;
    const known = Math.max(latest.endedAt.getTime(), copy.watchedAt?.getTime() ?? 0);
    if (Date.now() - known > limits.copies.freshMs) this.prompt(copy);
  }

  /** One page of the watched copies' ids, in order. */
  async watched(after?: string): Promise<string[]> {
    const where = {
      paused: false,
      base: { $ne: null },
      personId: { disabled: false },
      ...(after && { id: { $gt: after } }),
    };
    const options = { fields: ['id'], orderBy: { id: 'asc' }, limit: limits.copies.watchedAtOnce } as const;
    return (await this.db.em.find(Copy, where as object, options)).map(({ id }) => id);
  }
}
