import { Module } from '@nestjs/common';
import { PassportModule } from '@nestjs/passport';
import { AgentsModule } from '../agents/agents.module.ts';
import { PersonsModule } from '../persons/persons.module.ts';
import { BearerStrategy } from './bearer.ts';
import { RestController } from './rest.controller.ts';

@Module({
  imports: [PassportModule.register({ session: false }), PersonsModule, AgentsModule],
  controllers: [RestController],
  providers: [BearerStrategy],
})
export class RestModule {}
