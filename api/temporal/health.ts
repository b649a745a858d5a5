import { Injectable } from '@nestjs/common';
import { second } from '../../proto/limits.ts';
import { Notices } from '../database/notices.ts';
import { environment } from '../platform/environment.ts';
import { inBackground } from '../platform/log.ts';
import { Temporal } from './temporal.ts';

const PATIENCE = second;

/** Whether the database, Temporal and a worker answer. */
@Injectable()
export class Health {
  private checking?: Promise<Record<string, boolean>>;

  constructor(
    private readonly notices: Notices,
    private readonly temporal: Temporal,
  ) {}

  /** Temporal lists a dead worker as polling for minutes, so a live one answers for itself. */
  answerAsWorker(): () => void {
    return this.notices.on('worker:ping', () => inBackground('answer', this.notices.send('worker:pong')));
  }

  check(): Promise<Record<string, boolean>> {
    this.checking ??= this.ask().finally(() => {
      this.checking = undefined;
    });
    return this.checking;
  }

  private async ask(): Promise<Record<string, boolean>> {
    const pong = Promise.withResolvers<void>();
    const stop = this.notices.on('worker:pong', pong.resolve);
    const timer = setTimeout(pong.reject, PATIENCE);
    const namespace = environment.TEMPORAL_NAMESPACE;
    const answers = await Promise.allSettled([
      this.notices.send('worker:ping'),
      this.temporal.within(({ workflowService }) => workflowService.describeNamespace({ namespace }), PATIENCE),
      pong.promise,
    ]);
    clearTimeout(timer);
    stop();
    const [database = false, temporal = false, worker = false] = answers.map(({ status }) => status === 'fulfilled');
    return { database, temporal, worker };
  }
}
