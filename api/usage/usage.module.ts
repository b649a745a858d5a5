import { Module } from '@nestjs/common';
import { PersonsModule } from '../persons/persons.module.ts';
import { Uses } from './uses.ts';

@Module({ imports: [PersonsModule], providers: [Uses], exports: [Uses] })
export class UsageModule {}
