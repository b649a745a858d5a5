import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { onLoopback, ownPort } from './loopback.ts';

/** Prose about its API, as a small site: a first page with a menu, and the pages that the menu leads to. */
const pages = {
  '/': `<nav><a href="/install">Installing</a> <a href="/http">Evaluate a query over HTTP</a></nav>
    <main><h1>Prometheus</h1><p>A database of measurements over time.</p></main>`,
  '/install': '<main><h1>Installing</h1><p>Unpack it and run it.</p></main>',
  '/http': `<main><h1>Queries</h1><p>Send PromQL in the <code>query</code> parameter.</p><pre>GET /api/v1/query</pre>
    <p>The samples are in <code>data.result</code>, each with its labels in <code>metric</code> and a
    <code>value</code> of two items: the time, and the number as a string.</p></main>`,
};

/** A real Prometheus, from PATH, and its docs on another port. */
export async function startPrometheus() {
  const dir = await mkdtemp(join(tmpdir(), 'graft-prometheus-'));
  const host = `127.0.0.1:${await ownPort()}`;
  await writeFile(join(dir, 'prometheus.yml'), '');
  const server = spawn('prometheus', [`--web.listen-address=${host}`, '--log.level=error'], {
    cwd: dir,
    stdio: 'inherit',
  });
  await once(server, 'spawn');
  const exited = once(server, 'exit');
  while (!(await fetch(`http://${host}/-/ready`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error('Prometheus stopped as it started. Its reason is printed above.');
    await pause(100);
  }
  const docs = await onLoopback(
    createServer(({ url }, response) =>
      response.writeHead(url in pages ? 200 : 404, { 'content-type': 'text/html' }).end(pages[url]),
    ),
  );
  return {
    url: `http://${host}`,
    docsUrl: `http://${docs.host}/`,
    async stop() {
      docs.close();
      server.kill('SIGKILL');
      await exited;
      await rm(dir, { recursive: true, force: true });
    },
  };
}
