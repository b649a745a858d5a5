import { condition, defineSignal, proxyActivities, proxyLocalActivities, setHandler } from '@temporalio/workflow';

const options = { startToCloseTimeout: '1 minute' };

/** Waits for a signal, then runs one empty activity for each entry: a local one where the entry is true. */
export async function bare(local) {
  let signalled = false;
  setHandler(defineSignal('go'), () => {
    signalled = true;
  });
  await condition(() => signalled);
  for (const isLocal of local) await (isLocal ? proxyLocalActivities : proxyActivities)(options).nothing();
}
