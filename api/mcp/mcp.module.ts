import { Module } from '@nestjs/common';
import { ActionsModule } from '../actions/actions.module.ts';
import { AgentsModule } from '../agents/agents.module.ts';
import { ToolboxModule } from '../toolbox/toolbox.module.ts';
import { McpCards } from './cards.ts';
import { McpDoor } from './door.ts';
import { McpServers } from './server.ts';
import { McpStreams } from './streams.ts';
import { McpTools } from './tools.ts';

@Module({
  imports: [ActionsModule, AgentsModule, ToolboxModule],
  providers: [McpDoor, McpTools, McpCards, McpServers, McpStreams],
})
export class McpModule {}
