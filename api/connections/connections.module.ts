import { Module } from '@nestjs/common';
import { ActionsModule } from '../actions/actions.module.ts';
import { AgentsModule } from '../agents/agents.module.ts';
import { PersonsModule } from '../persons/persons.module.ts';
import { Connections } from './connections.ts';
import { Consents } from './consents.ts';
import { Grants } from './grants.ts';
import { Operations } from './operations.ts';
import { ConnectionRequests } from './requests.ts';
import { SpecReadings } from './spec-readings.ts';
import { Vendors } from './vendors.ts';

const services = [Connections, ConnectionRequests, Grants, Consents, Vendors, SpecReadings, Operations];

@Module({ imports: [PersonsModule, ActionsModule, AgentsModule], providers: services, exports: services })
export class ConnectionsModule {}
