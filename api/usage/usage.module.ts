import { Module } from '@nestjs/common';
import { PersonsModule } from '../persons/persons.module.ts';
import { Models } from './models.ts';
import { Plans } from './plans.ts';
import { Uses } from './uses.ts';

@Module({ imports: [PersonsModule], providers: [Uses, Plans, Models], exports: [Uses, Plans, Models] })
export class UsageModule {}
