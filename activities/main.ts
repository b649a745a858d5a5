import 'reflect-metadata';
import { fileURLToPath } from 'node:url';
import { NestFactory } from '@nestjs/core';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { environment } from '../api/platform/environment.ts';
import { runProcess, whenUp } from '../api/platform/lifecycle.ts';
import { log } from '../api/platform/log.ts';
import { Health } from '../api/temporal/health.ts';
import { refuseCredentials, Temporal, temporalServer } from '../api/temporal/temporal.ts';
import { readerThread } from '../core/specs/reader.ts';
import { queues } from '../proto/workflows.ts';
import { ActivitiesModule, activityServices } from './activities.module.ts';
import { activitiesOf } from './register.ts';
import { keepSchedules, keepSearchAttributes } from './schedules.ts';
import { heavySlots } from './sync-copy/shares.ts';

Runtime.install({
  shutdownSignals: [],
  logger: new DefaultLogger('WARN', ({ level, message, meta }) =>
    log[level === 'ERROR' ? 'error' : 'debug']({ workflowId: meta?.workflowId, err: meta?.error }, message),
  ),
  telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
});

await runProcess(async () => {
  const app = await NestFactory.createApplicationContext(ActivitiesModule, { logger: false, abortOnError: false });
  const { client } = app.get(Temporal);
  const connection = await whenUp('Temporal', () =>
    NativeConnection.connect(temporalServer()).catch(refuseCredentials),
  );
  await whenUp("Temporal's namespace and search attributes", () => keepSearchAttributes(client));

  const shared = {
    connection,
    namespace: environment.TEMPORAL_NAMESPACE,
    activities: activitiesOf(activityServices.map((service) => app.get<object>(service))),
    shutdownGraceTime: '3s',
    maxHeartbeatThrottleInterval: '2s',
  } as const;
  const workers = await Promise.all([
    Worker.create({
      ...shared,
      taskQueue: queues.main,
      workflowBundle: { codePath: fileURLToPath(new URL('../workflows.bundle.js', import.meta.url)) },
      maxCachedWorkflows: 200,
      // After a worker dies, its workflows go to another this soon.
      stickyQueueScheduleToStartTimeout: '1s',
    }),
    Worker.create({
      ...shared,
      taskQueue: queues.heavy,
      maxConcurrentActivityTaskExecutions: heavySlots,
      maxConcurrentActivityTaskPolls: 2,
    }),
  ]);
  const running = Promise.all(workers.map((worker) => worker.run())).catch((err: unknown) => {
    log.fatal({ err }, 'The worker failed');
    process.exit(1);
  });
  await whenUp("Temporal's schedules", () => keepSchedules(client));
  readerThread.started();
  const stopAnswering = app.get(Health).answerAsWorker();

  return async () => {
    stopAnswering();
    for (const worker of workers) worker.shutdown();
    await running;
    await connection.close();
    await app.close();
  };
});
