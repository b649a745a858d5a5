import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { INestApplicationContext } from '@nestjs/common';
import { Counter, collectDefaultMetrics, Gauge, Histogram, register } from 'prom-client';
import { Refusal } from '../../proto/errors.ts';
import { second } from '../../proto/limits.ts';
import { AgentCalls } from '../agents/agent-calls.ts';
import { Database } from '../database/database.ts';
import { asRefusal } from '../platform/faults.ts';
import { sendRefusal } from '../platform/json.ts';
import { inBackground } from '../platform/log.ts';
import { Health } from '../temporal/health.ts';
import { sha256 } from '../vault/cipher.ts';

const RECORDS = `
  select 'action' as kind, state, count(*)::int from action group by state
  union all select 'job', status, count(*)::int from job group by status
  union all select 'sync', state, count(*)::int from sync group by state`;

/** No label holds a name that a person or an agent chose: those are private, and without bound. */
function countCalls(calls: AgentCalls): void {
  const total = new Counter({
    name: 'graft_calls_total',
    help: "Agents' calls that this process answered, by door and by ok or the refusal's code.",
    labelNames: ['door', 'result'],
  });
  const durations = new Histogram({
    name: 'graft_call_duration_seconds',
    help: "How long agents' calls took, with the vendor's time and any hold.",
    labelNames: ['door'],
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 30],
  });
  calls.observe = (door, result, ms) => {
    total.inc({ door, result });
    durations.observe({ door }, ms / second);
  };
}

function gaugeState(health: Health, db: Database): void {
  new Gauge({
    name: 'graft_up',
    help: 'Whether the database, Temporal and a worker answer.',
    labelNames: ['part'],
    async collect() {
      for (const [part, answers] of Object.entries(await health.check())) this.set({ part }, Number(answers));
    },
  });
  new Gauge({
    name: 'graft_records',
    help: 'Pending actions, jobs and syncs in the database, by state.',
    labelNames: ['kind', 'state'],
    async collect() {
      const counted = db.prepared<{ kind: string; state: string; count: number }>('records', RECORDS, []);
      // The other metrics matter most while the database is away.
      inBackground('count the records', counted);
      const rows = await counted.catch(() => []);
      this.reset();
      for (const { count, ...labels } of rows) this.set(labels, count);
    },
  });
}

/** Starts measuring, and gives the handler of /metrics, which answers the bearer of this token alone. */
export function metricsDoor(app: INestApplicationContext, token: string) {
  collectDefaultMetrics();
  countCalls(app.get(AgentCalls));
  gaugeState(app.get(Health), app.get(Database));
  const digest = (text: string) => Buffer.from(sha256(text));

  return ({ headers }: IncomingMessage, response: ServerResponse): void => {
    if (!timingSafeEqual(digest(headers.authorization?.replace(/^bearer +/i, '') ?? ''), digest(token))) {
      sendRefusal(response, new Refusal('unauthenticated', 'Send GRAFT_METRICS_TOKEN as the bearer token.'));
      return;
    }
    register.metrics().then(
      (text) => response.writeHead(200, { 'content-type': register.contentType }).end(text),
      (error: unknown) => sendRefusal(response, asRefusal(error)),
    );
  };
}
