import { Module } from '@nestjs/common';
import { SubjectsModule } from '../api/subjects.module.ts';
import { PendingActionActivities } from './pending-action.ts';
import { UpkeepActivities } from './upkeep.ts';

/** Every method of these is an activity. */
export const activityServices = [
  // One for each workflow.
  PendingActionActivities,
  UpkeepActivities,
];

@Module({ imports: [SubjectsModule], providers: activityServices })
export class ActivitiesModule {}
