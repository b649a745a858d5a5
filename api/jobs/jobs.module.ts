import { Module } from '@nestjs/common';
import { ActionsModule } from '../actions/actions.module.ts';
import { AgentsModule } from '../agents/agents.module.ts';
import { ConnectionsModule } from '../connections/connections.module.ts';
import { PersonsModule } from '../persons/persons.module.ts';
import { ToolboxModule } from '../toolbox/toolbox.module.ts';
import { UsageModule } from '../usage/usage.module.ts';
import { Authoring } from './authoring.ts';
import { Finding } from './finding.ts';
import { JobApproval } from './job-approval.ts';
import { JobDocs } from './job-docs.ts';
import { JobRecords } from './job-records.ts';
import { Jobs } from './jobs.ts';
import { KnownModules } from './known-modules.ts';
import { ModuleProving } from './module-proving.ts';
import { Proving } from './proving.ts';
import { Publishing } from './publishing.ts';
import { Repairing } from './repairing.ts';

const services = [
  Jobs,
  JobRecords,
  JobApproval,
  KnownModules,
  Finding,
  JobDocs,
  Authoring,
  Proving,
  ModuleProving,
  Publishing,
  Repairing,
];

@Module({
  imports: [PersonsModule, UsageModule, ActionsModule, AgentsModule, ConnectionsModule, ToolboxModule],
  providers: services,
  exports: services,
})
export class JobsModule {}
