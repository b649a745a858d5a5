export { acquire } from './acquire.ts';
export { pendingAction } from './pending-action.ts';
export { readSpec } from './read-spec.ts';
export { repair } from './repair.ts';
export { syncCopy } from './sync-copy.ts';
export { reconcile, sweep } from './upkeep.ts';
export { watchCopy, watchUpstream } from './watch-upstream.ts';
