import { LRUCache } from 'lru-cache';

/** For what never changes under its key. Callers share one load, and a load that fails is not kept. */
export function cached<T>(max: number): (key: string, load: () => Promise<T>) => Promise<T> {
  const cache = new LRUCache<string, Promise<T>>({ max });
  return (key, load) => {
    const known = cache.get(key);
    if (known) return known;
    const loading = load();
    cache.set(key, loading);
    loading.catch(() => cache.delete(key));
    return loading;
  };
}
