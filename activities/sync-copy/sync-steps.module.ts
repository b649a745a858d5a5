import { Module } from '@nestjs/common';
import { SubjectsModule } from '../../api/subjects.module.ts';
import { Carrier } from './carrier.ts';
import { Courier } from './courier.ts';
import { Jailer } from './jailer.ts';
import { Landings } from './landings.ts';
import { Locator } from './locator.ts';
import { LockFiles } from './lock-files.ts';
import { ModelResolver } from './model-resolver.ts';
import { Referrals } from './referrals.ts';
import { Shares } from './shares.ts';
import { Tester } from './tester.ts';
import { Tracer } from './tracer.ts';
import { Workspaces } from './workspace.ts';

const steps = [Shares, Workspaces, Locator, Carrier, LockFiles, ModelResolver, Tester, Tracer, Courier];

/** The work behind the activities of a sync and of the watch. */
@Module({ imports: [SubjectsModule], providers: [...steps, Jailer, Landings, Referrals], exports: steps })
export class SyncStepsModule {}
