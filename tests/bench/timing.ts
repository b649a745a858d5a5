export const median = (figures) => figures.toSorted((one, other) => one - other)[figures.length >> 1];

export async function timed(work) {
  const started = performance.now();
  const result = await work();
  return { ms: performance.now() - started, result };
}
