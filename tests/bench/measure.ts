import { existsSync, globSync, readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';

export const median = (values) => values.toSorted((one, other) => one - other)[values.length >> 1];
export const round = (value) => (value >= 100 ? Math.round(value) : Number(value.toPrecision(2)));

export async function timed(work) {
  const started = performance.now();
  const result = await work();
  return { ms: performance.now() - started, result };
}

/** The median time of several runs, one after another. */
export async function medianMs(runs, work) {
  const times = [];
  for (let run = 0; run < runs; run++) times.push((await timed(() => work(run))).ms);
  return median(times);
}

/** Keeps `width` calls under way for `ms`, or `until` some work is done. */
export async function load(call, { width = 16, ms = 3000, until = pause(ms) } = {}) {
  const times = [];
  let done = false;
  const keepCalling = async () => {
    while (!done) times.push((await timed(call)).ms);
  };
  const ended = until.finally(() => {
    done = true;
  });
  const whole = await timed(() => Promise.all([ended, ...Array.from({ length: width }, keepCalling)]));
  times.sort((one, other) => one - other);
  const [p50, p99, worst] = [0.5, 0.99, 1].map((share) => times[Math.ceil(times.length * share) - 1]);
  return { ms: whole.ms, perSecond: (times.length * 1000) / whole.ms, p50, p99, worst };
}

/** Megabytes of a process and its descendants, with pages that they share counted once (Linux's PSS). */
export function memoryOf(pid) {
  try {
    const children = globSync(`/proc/${pid}/task/*/children`).flatMap(
      (file) => readFileSync(file, 'utf8').match(/\d+/g) ?? [],
    );
    const own = Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1]) / 1024;
    return children.reduce((sum, child) => sum + memoryOf(child), own);
  } catch (error) {
    // PostgreSQL's processes come and go.
    if (error.code === 'ENOENT' && !existsSync(`/proc/${pid}`)) return 0;
    throw error;
  }
}

/** Waits until these processes together use under a tenth of a core for five seconds. */
export async function untilIdle(pids) {
  const ticksOf = (pid) => {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
    return Number(fields[11]) + Number(fields[12]);
  };
  const usedMs = () => 10 * pids.reduce((sum, pid) => sum + ticksOf(pid), 0);
  for (let before = -Infinity; usedMs() - before > 500; await pause(5000)) before = usedMs();
}

export function table(title, header, rows) {
  const line = (cells) => `| ${cells.map((cell) => (typeof cell === 'number' ? round(cell) : cell)).join(' | ')} |`;
  console.log(['', `## ${title}`, '', line(header), line(header.map(() => '---')), ...rows.map(line)].join('\n'));
}

export const times = (ratio) => `${round(ratio)}×`;
