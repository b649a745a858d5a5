import { Injectable } from '@nestjs/common';
import { Sweeps } from '../api/database/sweeps.ts';
import { Outbox } from '../api/temporal/outbox.ts';

@Injectable()
export class UpkeepActivities {
  constructor(
    private readonly outbox: Outbox,
    private readonly sweeps: Sweeps,
  ) {}

  reconcileOpenRows(): Promise<number> {
    return this.outbox.reconcile();
  }

  async listSweeps(): Promise<string[]> {
    return this.sweeps.names();
  }

  runSweep(name: string): Promise<void> {
    return this.sweeps.run(name);
  }
}
