import { useEffect, useEffectEvent } from 'react';
import { useFetchers, useNavigation, useRevalidator } from 'react-router';
import { second } from '../../proto/limits.ts';

/** How many things wait for the person, or undefined while Graft cannot say. */
async function pulse(): Promise<number | undefined> {
  const reply = await fetch('/pulse', { redirect: 'error' }).catch(() => undefined);
  return reply?.ok ? reply.json().catch(() => undefined) : undefined;
}

/**
 * Loads the page's data again every few seconds while `when` holds. Graft is asked first whether it is there,
 * since a load that fails would replace the page, and what was typed on it, with an error.
 */
export function useLive(seconds: number | false, when: (waiting: number) => boolean = () => true): void {
  const { state, revalidate } = useRevalidator();
  const busy = [state, useNavigation().state, ...useFetchers().map((fetcher) => fetcher.state)].some(
    (each) => each !== 'idle',
  );
  const refresh = useEffectEvent(async (waiting: number | undefined) => {
    if (waiting !== undefined && !busy && when(waiting)) await revalidate();
  });
  useEffect(() => {
    if (!seconds) return;
    let checking = false;
    const check = async () => {
      if (checking || document.hidden) return;
      checking = true;
      await refresh(await pulse());
      checking = false;
    };
    const timer = setInterval(check, seconds * second);
    document.addEventListener('visibilitychange', check);
    return () => {
      clearInterval(timer);
      document.removeEventListener('visibilitychange', check);
    };
  }, [seconds]);
}
