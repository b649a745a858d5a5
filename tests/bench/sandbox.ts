// CPU and memory of a module that makes one request: node tests/bench/sandbox.ts
import { Sandbox } from '../../core/calls/sandbox/sandbox.ts';

const RUNS = 2000;
const body = Buffer.from(
  JSON.stringify({ items: Array.from({ length: 10 }, (_, id) => ({ id, name: `Item ${id}` })) }),
);
const fetch = async () => ({ status: 200, headers: {}, body, at: Date.now() });
const modules = {
  'a path': 'await fetch("/items?q=" + encodeURIComponent(input.q))',
  'URLSearchParams and headers': 'await fetch("/items?" + new URLSearchParams(input), { headers: { accept: "*/*" } })',
};

const sandbox = new Sandbox();
const rest = process.memoryUsage.rss();
for (const [name, request] of Object.entries(modules)) {
  const source = `export default async (input: { q: string }) => (await (${request}).json()).items.length`;
  const run = () => sandbox.run({ owner: 'bench', source, baseUrl: 'https://v.example', input: '{"q":"a"}', fetch });
  const cold = performance.now();
  await run();
  const first = performance.now() - cold;
  for (let warm = 0; warm < RUNS / 4; warm++) await run();
  const before = process.cpuUsage();
  for (let done = 0; done < RUNS; done++) await run();
  const { user, system } = process.cpuUsage(before);
  console.log(
    `${name}: ${((user + system) / RUNS / 1000).toFixed(2)} ms of CPU a run; first run ${first.toFixed(0)} ms`,
  );
}
console.log(`One thread: ${((process.memoryUsage.rss() - rest) / 2 ** 20).toFixed(0)} MB`);
await sandbox.close();
