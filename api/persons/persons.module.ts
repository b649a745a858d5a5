import { Module } from '@nestjs/common';
import { Browsers } from './browsers.ts';
import { Persons } from './persons.ts';
import { Revisions } from './revisions.ts';
import { SessionStore } from './session-store.ts';
import { Sessions } from './sessions.ts';
import { Settings } from './settings.ts';

@Module({
  providers: [Persons, Sessions, SessionStore, Browsers, Settings, Revisions],
  exports: [Persons, Browsers, Settings, Revisions],
})
export class PersonsModule {}
