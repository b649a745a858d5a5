import { ArrowDown, Inbox } from 'lucide-react';
import { useState } from 'react';
import { useLoaderData } from 'react-router';
import { type ActionView, listActions } from '../../../proto/actions.ts';
import { listPendingConflicts } from '../../../proto/stops.ts';
import { load } from '../../door/graft.server.ts';
import { ButtonLink } from '../../ui/button.tsx';
import { useLive } from '../../ui/live.ts';
import { Empty, Page } from '../../ui/page.tsx';
import { Pages } from '../../ui/paging.tsx';
import { number } from '../../ui/words.ts';
import { Stops } from '../copies/stops.tsx';
import { ActionCard } from './card.tsx';

export const loader = load(async ({ graft, query }) => {
  const [actions, stops] = await Promise.all([
    graft.call(listActions, { page: query.page }),
    graft.call(listPendingConflicts, {}),
  ]);
  return { ...actions, stops };
});

/** An action that arrives goes below those on screen, so that no button moves under a pointer about to press it. */
function useOrderSeen() {
  const [places] = useState(() => new Map<string, number>());
  return (actions: ActionView[]) => {
    for (const { id } of actions) if (!places.has(id)) places.set(id, places.size);
    return actions.toSorted((a, b) => (places.get(a.id) ?? 0) - (places.get(b.id) ?? 0));
  };
}

export default function PendingActions() {
  const { items, total, stops } = useLoaderData<typeof loader>();
  const inOrderSeen = useOrderSeen();
  const stopped = stops.conflicts.length + stops.questions.length;
  useLive(10);
  return (
    <Page
      title="Pending actions"
      lead="What your agents and syncs cannot do without you."
      actions={
        stopped > 0 &&
        total > 1 && (
          // On a phone it would take a line of its own, and push the buttons down as it appears.
          <ButtonLink to="#stops" icon={ArrowDown} className="max-lg:hidden">
            Conflicts and questions ({number(stopped)})
          </ButtonLink>
        )
      }
    >
      {total + stopped === 0 && (
        <Empty icon={Inbox} title="Nothing waits for you">
          When an agent needs a secret, a first build or a write, it asks here and sends you the link.
        </Empty>
      )}
      <div className="grid grid-cols-1 gap-4 empty:hidden">
        {inOrderSeen(items).map((action) => (
          <ActionCard key={action.id} action={action} />
        ))}
        <Pages label="Pending actions" total={total} />
      </div>
      <div id="stops" className="grid grid-cols-1 gap-8 empty:hidden">
        <Stops {...stops} />
      </div>
    </Page>
  );
}
