import { Module } from '@nestjs/common';
import { PersonsModule } from '../persons/persons.module.ts';
import { Actions } from './actions.ts';
import { Inbox } from './inbox.ts';
import { Webhooks } from './webhooks.ts';

@Module({ imports: [PersonsModule], providers: [Actions, Inbox, Webhooks], exports: [Actions, Webhooks] })
export class ActionsModule {}
