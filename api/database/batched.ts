import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

/**
 * Lets callers that arrive together share one statement. A batch starts only after its last item was added,
 * so no caller gets an answer that was read before it asked. `gapMs` is a rest between batches.
 */
export function batched<Item, Result>(
  run: (items: Item[]) => Promise<Result>,
  gapMs = 0,
): (item: Item) => Promise<Result> {
  let next: { items: Item[]; result: Promise<Result> } | undefined;
  let free: Promise<unknown> = Promise.resolve();
  const rest = () => (gapMs > 0 ? sleep(gapMs) : undefined);

  return (item) => {
    if (!next) {
      const items: Item[] = [];
      const result = free
        .then(() => nextTurn())
        .then(() => {
          next = undefined;
          return run(items);
        });
      free = result.then(rest, rest);
      next = { items, result };
    }
    next.items.push(item);
    return next.result;
  };
}
