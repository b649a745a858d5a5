import { short } from '../../core/git/repository.ts';
import type { Reason } from '../../core/git/types.ts';
import type { PendingConflict, PendingQuestion } from '../../proto/stops.ts';
import type { ChangeReport, SyncView } from '../../proto/syncs.ts';
import { actionUrl } from '../actions/views.ts';
import { environment } from '../platform/environment.ts';
import type { Base, Copy, NotedChange, Stop, Sync } from './entities.ts';

export const copyUrl = (id: string): string => `${environment.GRAFT_URL}/copies/${id}`;
export const syncUrl = (id: string): string => `${environment.GRAFT_URL}/syncs/${id}`;

export const baseName = ({ tag, commit }: Base): string => tag ?? short(commit);
export const webUrl = (url: string): string => url.replace(/\.git$/, '');

export const viewChange = ({ commit, subject, outcome, note }: NotedChange): ChangeReport => ({
  commit,
  subject,
  outcome,
  note,
});

export const viewSyncHead = (sync: Omit<Sync, 'changes' | symbol>): Omit<SyncView, 'changes'> => ({
  id: sync.id,
  copyId: sync.copyId,
  state: sync.state,
  summary: sync.summary,
  reason: sync.reason ?? undefined,
  from: sync.base ? baseName(sync.base) : null,
  release: sync.release?.name ?? null,
  ...(sync.delivery && { branch: sync.branch ?? undefined, commit: sync.commit ?? undefined, delivery: sync.delivery }),
  pullRequestUrl: sync.pullRequest?.url,
  ...(sync.actionId && { actionId: sync.actionId, url: actionUrl(sync.actionId) }),
  createdAt: sync.createdAt.toISOString(),
  endedAt: sync.endedAt?.toISOString(),
});

export const viewSync = (sync: Sync): SyncView => ({ ...viewSyncHead(sync), changes: sync.changes.map(viewChange) });

export function trailersOf({ origin, bug, forwarded, appliedUpstream }: Reason): { name: string; value: string }[] {
  const trailers = { Origin: origin, Bug: bug, Forwarded: forwarded, 'Applied-Upstream': appliedUpstream };
  return Object.entries(trailers).flatMap(([name, value]) => (value ? { name, value } : []));
}

/** A reason as its commit message has it, without the bookkeeping. */
export function reasonText(reason: Reason): string {
  const trailers = trailersOf(reason).map(({ name, value }) => `${name}: ${value}`);
  return [reason.subject, reason.why, trailers.join('\n')].filter(Boolean).join('\n\n');
}

type ListedStop = Pick<Stop, 'id' | 'copyId' | 'change' | 'path' | 'kind' | 'text' | 'options'>;

const stopHead = ({ id, copyId, change }: ListedStop, copy: Pick<Copy, 'name'>) => ({
  id,
  copyId,
  copy: copy.name,
  commit: change.commit,
  subject: change.subject,
});

export const viewPendingConflict = (stop: ListedStop, copy: Pick<Copy, 'name'>): PendingConflict => ({
  ...stopHead(stop, copy),
  path: stop.path ?? '',
  kind: stop.kind,
});

export const viewPendingQuestion = (stop: ListedStop, copy: Pick<Copy, 'name'>): PendingQuestion => ({
  ...stopHead(stop, copy),
  question: stop.text,
  path: stop.path ?? undefined,
  options: stop.options,
});
