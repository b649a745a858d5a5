import { Module } from '@nestjs/common';
import { GrantsModule } from '../grants/grants.module.ts';
import { PersonsModule } from '../persons/persons.module.ts';
import { OauthController } from './oauth.controller.ts';

@Module({ imports: [PersonsModule, GrantsModule], controllers: [OauthController] })
export class OauthModule {}
