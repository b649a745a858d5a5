import { Module } from '@nestjs/common';
import { ActionsModule } from '../actions/actions.module.ts';
import { AgentsModule } from '../agents/agents.module.ts';
import { ConnectionsModule } from '../connections/connections.module.ts';
import { PersonsModule } from '../persons/persons.module.ts';
import { Approvals } from './approvals.ts';
import { Catalogue } from './catalogue.ts';
import { ModuleCalls } from './module-calls.ts';
import { Modules } from './modules.ts';
import { PausedRuns } from './paused-runs.ts';
import { Repairs } from './repairs.ts';
import { Results } from './results.ts';
import { ToolCalls } from './tool-calls.ts';
import { Toolbox } from './toolbox.ts';
import { WorkingSets } from './working-sets.ts';

const services = [
  Toolbox,
  WorkingSets,
  Catalogue,
  Approvals,
  Modules,
  PausedRuns,
  ModuleCalls,
  Results,
  Repairs,
  ToolCalls,
];

@Module({
  imports: [PersonsModule, ActionsModule, AgentsModule, ConnectionsModule],
  providers: services,
  exports: services,
})
export class ToolboxModule {}
