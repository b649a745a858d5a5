export { pendingAction } from './pending-action.ts';
export { reconcile, sweep } from './upkeep.ts';
