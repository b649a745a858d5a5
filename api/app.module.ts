import { Module } from '@nestjs/common';
import { McpModule } from './mcp/mcp.module.ts';
import { OauthModule } from './oauth/oauth.module.ts';
import { RestModule } from './rest/rest.module.ts';
import { SubjectsModule } from './subjects.module.ts';

@Module({ imports: [SubjectsModule, OauthModule, McpModule, RestModule] })
export class AppModule {}
