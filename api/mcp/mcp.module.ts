import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.ts';
import { ToolboxModule } from '../toolbox/toolbox.module.ts';
import { McpDoor } from './door.ts';
import { McpServers } from './server.ts';
import { McpStreams } from './streams.ts';
import { McpTools } from './tools.ts';

@Module({ imports: [AgentsModule, ToolboxModule], providers: [McpDoor, McpTools, McpServers, McpStreams] })
export class McpModule {}
