import { Injectable } from '@nestjs/common';
import { Actions } from '../api/actions/actions.ts';
import { Webhooks } from '../api/actions/webhooks.ts';

@Injectable()
export class PendingActionActivities {
  constructor(
    private readonly actions: Actions,
    private readonly webhooks: Webhooks,
  ) {}

  /** Expires the action if its time has come, and settles it once it has closed. */
  async checkAction(id: string): Promise<{ timeLeft: number | null; toAnnounce: boolean }> {
    const timeLeft = await this.actions.timeLeft(id);
    if (timeLeft === 0) await this.actions.settle(id);
    return { timeLeft, toAnnounce: timeLeft !== 0 && (await this.webhooks.owesAnnouncement(id)) };
  }

  announceAction(id: string): Promise<void> {
    return this.webhooks.announce(id);
  }
}
