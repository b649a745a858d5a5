import { Module } from '@nestjs/common';
import { PassportModule } from '@nestjs/passport';
import { AgentsModule } from '../agents/agents.module.ts';
import { CopiesModule } from '../copies/copies.module.ts';
import { PersonsModule } from '../persons/persons.module.ts';
import { BearerStrategy } from './bearer.ts';
import { CopyWebhooksController } from './copy-webhooks.controller.ts';
import { GithubWebhookController } from './github-webhook.controller.ts';
import { RestController } from './rest.controller.ts';

@Module({
  imports: [PassportModule.register({ session: false }), PersonsModule, AgentsModule, CopiesModule],
  controllers: [RestController, CopyWebhooksController, GithubWebhookController],
  providers: [BearerStrategy],
})
export class RestModule {}
