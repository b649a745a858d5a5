import type { RequestListener, ServerResponse } from 'node:http';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { McpDoor } from '../mcp/door.ts';
import { environment, graftUrl } from '../platform/environment.ts';
import { hostRefusal } from '../platform/host.ts';
import { sendJson, sendRefusal } from '../platform/json.ts';
import { Health } from '../temporal/health.ts';

async function reportHealth(health: Health, response: ServerResponse): Promise<void> {
  const answers = await health.check();
  sendJson(response, Object.values(answers).every(Boolean) ? 200 : 503, JSON.stringify(answers));
}

/** Every request starts here. MCP goes straight to its door, as it needs nothing that Express would add. */
export async function front(app: NestExpressApplication): Promise<RequestListener> {
  const express = app.getHttpAdapter().getInstance();
  const mcp = app.get(McpDoor);
  const health = app.get(Health);
  const token = environment.GRAFT_METRICS_TOKEN;
  const metrics = token && (await import('./metrics.ts')).metricsDoor(app, token);
  const scheme = graftUrl.protocol.slice(0, -1);

  return (request, response) => {
    const { url = '', headers } = request;
    // Probes address a container by its own name or number.
    if (url === '/healthz') return void reportHealth(health, response);
    if (metrics && url === '/metrics') return metrics(request, response);
    const refusal = hostRefusal(headers);
    if (refusal) return sendRefusal(response, refusal);
    if (/^\/mcp\/?(\?|$)/.test(url)) return void mcp.handle(request, response);
    // GRAFT_URL says how browsers reach Graft, whatever a proxy passed on.
    headers['x-forwarded-proto'] = scheme;
    if (scheme === 'https') headers.host = graftUrl.host;
    delete headers['x-forwarded-host'];
    express(request, response);
  };
}
