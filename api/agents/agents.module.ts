import { Module } from '@nestjs/common';
import { ActionsModule } from '../actions/actions.module.ts';
import { UsageModule } from '../usage/usage.module.ts';
import { AgentCalls } from './agent-calls.ts';
import { Agents } from './agents.ts';
import { Authority } from './authority.ts';

const services = [Agents, Authority, AgentCalls];

@Module({ imports: [UsageModule, ActionsModule], providers: services, exports: services })
export class AgentsModule {}
