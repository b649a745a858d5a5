import 'reflect-metadata';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import helmet from 'helmet';
import { messageOf, Refusal } from '../proto/errors.ts';
import { second } from '../proto/limits.ts';
import { AppModule } from './app.module.ts';
import { Notices } from './database/notices.ts';
import { McpStreams } from './mcp/streams.ts';
import { Browsers } from './persons/browsers.ts';
import { Persons } from './persons/persons.ts';
import { environment, isLocalInstall } from './platform/environment.ts';
import { runProcess } from './platform/lifecycle.ts';
import { consoleAssets, consolePages } from './web/console.ts';
import { front } from './web/front.ts';
import { RefusalFilter } from './web/refusals.ts';
import { temporalUi } from './web/temporal-ui.ts';

await runProcess(async () => {
  const options = { bodyParser: false, logger: false, abortOnError: false } as const;
  const app = await NestFactory.create<NestExpressApplication>(AppModule, options);
  app.set('trust proxy', 'loopback, uniquelocal');
  app.use(
    helmet({
      // The console sets its own, with nonces.
      contentSecurityPolicy: { useDefaults: false, directives: { defaultSrc: "'none'", frameAncestors: "'none'" } },
      // A chat product opens the consent page in a window that it has to hear back from.
      crossOriginOpenerPolicy: false,
      referrerPolicy: { policy: 'same-origin' },
      strictTransportSecurity: !isLocalInstall && { includeSubDomains: false },
    }),
  );
  const browsers = app.get(Browsers);
  app.use(consoleAssets(), browsers.middleware(), temporalUi(browsers), consolePages(browsers));
  app.useGlobalFilters(new RefusalFilter());
  await app.init();
  // Before it listens, so that the admin can sign in once Graft is healthy.
  const admin = await app.get(Persons).ensureAdmin();
  if (admin) console.log(`Sign in as ${admin.email} with the password ${admin.password} (shown only this once).`);

  // Longer than a proxy keeps an idle connection, so that it never sends on one that is closing.
  const server = createServer({ keepAliveTimeout: 75 * second }, await front(app));
  await once(server.listen(environment.GRAFT_PORT, environment.GRAFT_HOST), 'listening').catch((error: unknown) => {
    throw new Refusal('unavailable', `Graft cannot listen (${messageOf(error)}). Check GRAFT_PORT and GRAFT_HOST.`);
  });

  return async () => {
    const drained = new Promise((resolve) => server.close(resolve));
    app.get(McpStreams).endAll();
    app.get(Notices).endWaits();
    // `close` ends idle connections only once, and those that finish later would idle out their keep-alive.
    const idle = setTimeout(() => {
      server.closeIdleConnections();
      idle.refresh();
    }, 20);
    await drained;
    clearTimeout(idle);
    await app.close();
  };
});
