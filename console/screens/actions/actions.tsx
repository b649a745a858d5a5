import { Inbox } from 'lucide-react';
import { useLoaderData } from 'react-router';
import { listActions } from '../../../proto/actions.ts';
import { listPendingConflicts } from '../../../proto/stops.ts';
import { load } from '../../door/graft.server.ts';
import { useLive } from '../../ui/live.ts';
import { Empty, Page } from '../../ui/page.tsx';
import { Pages } from '../../ui/table.tsx';
import { Stops } from '../copies/stops.tsx';
import { ActionCard } from './card.tsx';

export const loader = load(async ({ graft, query }) => {
  const [actions, stops] = await Promise.all([
    graft.call(listActions, { page: query.page }),
    graft.call(listPendingConflicts, {}),
  ]);
  return { ...actions, stops };
});

export default function PendingActions() {
  const { items, total, stops } = useLoaderData<typeof loader>();
  useLive(10);
  return (
    <Page title="Pending actions" lead="What your agents and syncs cannot do without you.">
      <Stops {...stops} />
      {total + stops.conflicts.length + stops.questions.length === 0 && (
        <Empty icon={Inbox} title="Nothing waits for you">
          When an agent needs a secret, a first build or a write, it asks here and sends you the link.
        </Empty>
      )}
      <div className="grid grid-cols-1 gap-4">
        {items.map((action) => (
          <ActionCard key={action.id} action={action} />
        ))}
        <Pages label="Pending actions" total={total} />
      </div>
    </Page>
  );
}
