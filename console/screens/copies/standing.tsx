import type { ChangeReport, DeliveryState, SyncState, SyncView } from '../../../proto/syncs.ts';
import { badgeOf } from '../../ui/notice.tsx';

const Standing = badgeOf<SyncState | DeliveryState>({
  running: ['info', 'Running'],
  waiting: ['warn', 'Waiting'],
  moved: ['good', 'Moved'],
  stayed: ['bad', 'Stayed'],
  current: ['good', 'Current'],
  open: ['info', 'Moved, to merge'],
  merged: ['good', 'Moved, merged'],
  closed: ['neutral', 'Moved, closed'],
  replaced: ['neutral', 'Moved, replaced'],
});

export const SyncBadge = ({ state, delivery }: Pick<SyncView, 'state' | 'delivery'>) => (
  <Standing of={(state === 'moved' && delivery) || state} />
);

export const OutcomeBadge = badgeOf<ChangeReport['outcome']>({
  kept: ['good', 'Kept'],
  dropped: ['neutral', 'Dropped'],
  rewritten: ['info', 'Rewritten'],
  stuck: ['warn', 'Stuck'],
});

export const isOpen = (sync: Pick<SyncView, 'state'> | null | undefined) =>
  sync?.state === 'running' || sync?.state === 'waiting';

/** A tag as it is, or a commit's first characters. */
export const short = (name: string) => (/^[0-9a-f]{40,64}$/.test(name) ? name.slice(0, 8) : name);

export const moveOf = ({ from, release }: Pick<SyncView, 'from' | 'release'>) =>
  [...new Set([from, release])]
    .filter((name) => name !== null)
    .map(short)
    .join(' → ');
