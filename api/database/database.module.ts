import { Global, Module } from '@nestjs/common';
import { required } from '../platform/environment.ts';
import { Database } from './database.ts';
import { Notices } from './notices.ts';
import { openDatabase } from './open.ts';
import { Rates } from './rates.ts';
import { Sweeps } from './sweeps.ts';

@Global()
@Module({
  providers: [{ provide: Database, useFactory: () => openDatabase(required('DATABASE_URL')) }, Notices, Rates, Sweeps],
  exports: [Database, Notices, Rates, Sweeps],
})
export class DatabaseModule {}
