import { Injectable } from '@nestjs/common';
import { Context } from '@temporalio/activity';
import { Repairing } from '../api/jobs/repairing.ts';
import { Repairs } from '../api/toolbox/repairs.ts';

@Injectable()
export class RepairActivities {
  constructor(
    private readonly repairs: Repairs,
    private readonly repairing: Repairing,
  ) {}

  repairDueIn(toolId: string): Promise<number | null> {
    return this.repairs.dueIn(toolId);
  }

  readSpecAgain(toolId: string): Promise<void> {
    return this.repairing.readSpecAgain(toolId);
  }

  rebuildIfChanged(toolId: string): Promise<'repaired' | 'unchanged'> {
    return this.repairing.rebuild(toolId, Context.current().cancellationSignal);
  }

  giveUpRepair(toolId: string, why: string): Promise<void> {
    return this.repairing.giveUp(toolId, why);
  }
}
