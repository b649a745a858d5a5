import type { Effect } from '../../proto/capability.ts';
import type { Job, JobStatus } from '../../proto/jobs.ts';
import type { Proof } from '../../proto/toolbox.ts';
import { badgeOf } from '../ui/notice.tsx';

export const EffectBadge = badgeOf<Effect>({
  read: ['neutral', 'Read-only'],
  write: ['warn', 'Write'],
  destructive: ['bad', 'Destructive'],
});

export const ProofBadge = badgeOf<Proof>({
  called: ['good', 'Called'],
  dry_run: ['info', 'Dry run'],
  none: ['neutral', 'None'],
});

const JobStanding = badgeOf<JobStatus | 'cancelled'>({
  awaiting_approval: ['warn', 'Awaiting approval'],
  running: ['info', 'Running'],
  needs_input: ['warn', 'Needs input'],
  succeeded: ['good', 'Succeeded'],
  failed: ['bad', 'Failed'],
  cancelled: ['neutral', 'Cancelled'],
});

export const JobBadge = ({ status, error }: Pick<Job, 'status' | 'error'>) => (
  <JobStanding of={error === 'cancelled' ? error : status} />
);
