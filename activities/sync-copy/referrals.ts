import { Injectable } from '@nestjs/common';
import { Webhooks } from '../../api/actions/webhooks.ts';
import type { Copy } from '../../api/copies/entities.ts';
import { type Raised, Stops } from '../../api/copies/stops.ts';
import { Syncs } from '../../api/copies/syncs.ts';
import { copyUrl } from '../../api/copies/views.ts';
import { Database } from '../../api/database/database.ts';
import { inBackground } from '../../api/platform/log.ts';
import { counted } from '../../proto/words.ts';
import type { Aimed } from './workspace.ts';

/** Work that Graft does itself before it carries again. */
export type Referral = 'lock_files' | 'for_model';

/** Hands a stuck carry's stops to whoever takes them: Graft, the model, or else an agent or the person. */
@Injectable()
export class Referrals {
  constructor(
    private readonly db: Database,
    private readonly syncs: Syncs,
    private readonly stops: Stops,
    private readonly webhooks: Webhooks,
  ) {}

  async refer(sync: Aimed, copy: Copy, raised: Raised[]): Promise<Referral | 'waiting'> {
    await this.stops.raise(sync, raised);
    const held = await this.stops.inState(copy.id, 'held');
    if (held.some(({ detail }) => detail.type === 'conflict' && detail.lockFile?.commit)) return 'lock_files';

    const open = await this.stops.inState(copy.id, 'open');
    const { conflict = [], question = [] } = Object.groupBy(open, ({ type }) => type);
    // An answer may drop a change, and with it the need to pay for its conflicts.
    if (copy.resolver === 'model' && conflict.length > 0 && question.length === 0) return 'for_model';

    const waits = [
      conflict.length > 0 && counted(conflict.length, 'conflict'),
      question.length > 0 && counted(question.length, 'question'),
    ];
    const why = `The move to ${sync.release.name} waits on ${waits.filter(Boolean).join(' and ')}.`;
    if (!sync.steps.some(({ text }) => text === why)) {
      const tell = () => this.webhooks.tell(copy.personId, { text: `${copy.name}: ${why}`, url: copyUrl(copy.id) });
      this.db.afterCommit(() => inBackground('tell the person of a stop', tell()));
    }
    return this.syncs.wait(sync, why);
  }
}
