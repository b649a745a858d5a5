import { setTimeout as pause } from 'node:timers/promises';

/** Tries until the attempt gives something truthy. Unlike vitest's `waitFor`, it serves in a benchmark too. */
export async function eventually(attempt, { timeout = 30_000, interval = 200 } = {}) {
  for (const deadline = Date.now() + timeout; ; await pause(interval)) {
    try {
      const result = await attempt();
      if (result) return result;
      throw new Error(`Still waiting for ${attempt}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
