import { Module } from '@nestjs/common';
import { SubjectsModule } from '../api/subjects.module.ts';
import { AcquireActivities } from './acquire.ts';
import { PendingActionActivities } from './pending-action.ts';
import { ReadSpecActivities } from './read-spec.ts';
import { RepairActivities } from './repair.ts';
import { SyncStepsModule } from './sync-copy/sync-steps.module.ts';
import { SyncCopyActivities } from './sync-copy.ts';
import { UpkeepActivities } from './upkeep.ts';
import { WatchActivities } from './watch-upstream.ts';

/** Every method of these is an activity. */
export const activityServices = [
  // One for each workflow.
  PendingActionActivities,
  ReadSpecActivities,
  AcquireActivities,
  RepairActivities,
  SyncCopyActivities,
  UpkeepActivities,
  WatchActivities,
];

@Module({ imports: [SubjectsModule, SyncStepsModule], providers: activityServices })
export class ActivitiesModule {}
