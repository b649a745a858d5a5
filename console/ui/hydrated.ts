import { useSyncExternalStore } from 'react';

const never = () => () => {};

/** False on the server and until the page's script has taken over. */
export const useHydrated = () =>
  useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
