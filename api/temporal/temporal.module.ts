import { Global, Module } from '@nestjs/common';
import { Health } from './health.ts';
import { Outbox } from './outbox.ts';
import { Temporal } from './temporal.ts';
import { Workflows } from './workflows.ts';

const services = [Temporal, Workflows, Outbox, Health];

@Global()
@Module({ providers: services, exports: services })
export class TemporalModule {}
