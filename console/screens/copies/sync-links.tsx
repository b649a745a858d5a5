import { GitPullRequest } from 'lucide-react';
import type { SyncView } from '../../../proto/syncs.ts';
import { ButtonLink } from '../../ui/button.tsx';
import { ReviewRequest } from '../workflow.tsx';

/** Where a sync sends the person next. */
export function SyncLinks(sync: Pick<SyncView, 'state' | 'actionId' | 'delivery' | 'pullRequestUrl'>) {
  if (sync.state === 'waiting') return <ReviewRequest actionId={sync.actionId} />;
  const tone = sync.delivery === 'open' ? 'primary' : 'plain';
  return (
    sync.pullRequestUrl && (
      <ButtonLink tone={tone} icon={GitPullRequest} to={sync.pullRequestUrl} target="_blank" rel="noreferrer">
        Open pull request
      </ButtonLink>
    )
  );
}
