import { Module } from '@nestjs/common';
import { ActionsModule } from '../actions/actions.module.ts';
import { AgentsModule } from '../agents/agents.module.ts';
import { Authorizations } from './authorizations.ts';
import { OauthGrants } from './grants.ts';
import { OauthRecords } from './records.ts';

const services = [OauthRecords, OauthGrants, Authorizations];

/** The records behind the OAuth door. They are apart from it because the worker sweeps them. */
@Module({ imports: [ActionsModule, AgentsModule], providers: services, exports: services })
export class GrantsModule {}
