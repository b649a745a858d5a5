import { Module } from '@nestjs/common';
import { ActionsModule } from './actions/actions.module.ts';
import { AgentsModule } from './agents/agents.module.ts';
import { ConnectionsModule } from './connections/connections.module.ts';
import { CopiesModule } from './copies/copies.module.ts';
import { DatabaseModule } from './database/database.module.ts';
import { GrantsModule } from './grants/grants.module.ts';
import { JobsModule } from './jobs/jobs.module.ts';
import { PersonsModule } from './persons/persons.module.ts';
import { PlatformModule } from './platform/platform.module.ts';
import { TemporalModule } from './temporal/temporal.module.ts';
import { ToolboxModule } from './toolbox/toolbox.module.ts';
import { UsageModule } from './usage/usage.module.ts';
import { VaultModule } from './vault/vault.module.ts';

const subjects = [
  // Each imports only those before it.
  PersonsModule,
  UsageModule,
  ActionsModule,
  AgentsModule,
  GrantsModule,
  ConnectionsModule,
  ToolboxModule,
  JobsModule,
  CopiesModule,
];

/** Everything but the doors: what the API and the worker share. */
@Module({ imports: [PlatformModule, DatabaseModule, VaultModule, TemporalModule, ...subjects], exports: subjects })
export class SubjectsModule {}
