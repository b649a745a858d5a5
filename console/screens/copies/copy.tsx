import { Pause, Play, RefreshCw } from 'lucide-react';
import { Link, redirect, useLoaderData } from 'react-router';
import { copyStatus, createCopyWebhook, listChanges, removeCopy, updateCopy } from '../../../proto/copies.ts';
import { listPendingConflicts } from '../../../proto/stops.ts';
import { listSyncs, syncNow } from '../../../proto/syncs.ts';
import { intents, load } from '../../door/graft.server.ts';
import { ActionButton } from '../../ui/form.tsx';
import { useLive } from '../../ui/live.ts';
import { Badge, Notice } from '../../ui/notice.tsx';
import { Card, Facts, Outside, Page, Section } from '../../ui/page.tsx';
import { pageIn } from '../../ui/paging.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { allowTickedHost } from '../allow-host.server.ts';
import { CopySettings } from './copy-settings.tsx';
import { settingsIn } from './fields.tsx';
import { isOpen, moveOf, SyncBadge, short } from './standing.tsx';
import { Stops } from './stops.tsx';
import { SyncLinks } from './sync-links.tsx';

export { clientAction } from '../../door/outcome.ts';

export const loader = load(async ({ graft, params: { id: copyId }, query }) => {
  const [{ copy }, syncs, changes, stops] = await Promise.all([
    graft.call(copyStatus, { copyId, waitSeconds: 0 }),
    graft.call(listSyncs, { copyId, page: query.syncs }),
    graft.call(listChanges, { copyId }),
    graft.call(listPendingConflicts, { copyId }),
  ]);
  const items = syncs.items.map(({ changes: _, ...sync }) => sync);
  return { copy, syncs: { ...syncs, items }, changes: pageIn(changes.items, query.changes), stops };
});

export const action = intents({
  async sync({ graft, params }) {
    return redirect(`/syncs/${(await graft.call(syncNow, { copyId: params.id })).id}`);
  },
  async pause({ graft, form, params: { id } }) {
    const { paused } = await graft.call(updateCopy, { id, paused: form.text('paused') === 'true' });
    return paused ? 'Paused. No sync starts until you resume.' : 'Resumed.';
  },
  async settings({ graft, form, params: { id } }) {
    await allowTickedHost(graft, form);
    const { copy } = await graft.call(copyStatus, { copyId: id, waitSeconds: 0 });
    await graft.call(updateCopy, { id, ...settingsIn(form, copy) });
    return 'Settings saved.';
  },
  webhook: ({ graft, params: { id } }) => graft.call(createCopyWebhook, { id }),
  async remove({ graft, params: { id } }) {
    await graft.call(removeCopy, { id });
    return redirect('/copies');
  },
});

function Changes() {
  const { items, total } = useLoaderData<typeof loader>().changes;
  return (
    <Section title="Changes" lead="The branch's own commits. Whoever rewrites one works from its reason.">
      <Table
        label="Changes"
        rows={items}
        total={total}
        pageKey="changes"
        fold={10}
        empty="No changes found yet. Each sync lists the commits that upstream does not have."
        columns={{
          Change: ({ subject, reason, trailers }) => (
            <>
              <span className="mr-2 font-medium">{subject}</span>
              {!reason && <Badge tone="warn">No reason</Badge>}
              <p className="whitespace-pre-line text-muted">{reason}</p>
              <p className="font-mono text-xs whitespace-pre-line text-muted">
                {trailers.map(({ name, value }) => `${name}: ${value}`).join('\n')}
              </p>
            </>
          ),
          Commit: ({ commit }) => <code className="text-muted">{short(commit)}</code>,
        }}
      />
    </Section>
  );
}

export default function Copy() {
  const { copy, syncs, stops } = useLoaderData<typeof loader>();
  const { lastSync, paused } = copy;
  useLive(lastSync?.state === 'running' ? 1 : 5);
  return (
    <Page
      key={copy.id}
      title={copy.name}
      back={{ to: '/copies', label: 'Copies' }}
      badge={paused ? <Badge>Paused</Badge> : lastSync && <SyncBadge {...lastSync} />}
      lead={<span aria-live="polite">{copy.summary}</span>}
      actions={
        <>
          <ActionButton intent="pause" values={{ paused: String(!paused) }} icon={paused ? Play : Pause}>
            {paused ? 'Resume' : 'Pause'}
          </ActionButton>
          {!paused && !isOpen(lastSync) && (
            <ActionButton intent="sync" icon={RefreshCw}>
              Sync now
            </ActionButton>
          )}
          {lastSync && <SyncLinks {...lastSync} />}
        </>
      }
    >
      {copy.watchProblem && <Notice tone="warn">{copy.watchProblem}</Notice>}
      <Stops {...stops} />
      <Card>
        <Facts
          of={[
            ['Repository', <Outside key="repo" href={copy.repo} />],
            ['Branch', <code key="branch">{copy.branch}</code>],
            ['Upstream', copy.upstream && <Outside href={copy.upstream} />],
            ['Release', copy.release && <code>{short(copy.release)}</code>],
            ['Last checked', copy.watchedAt && <Time at={copy.watchedAt} />],
          ]}
        />
      </Card>
      <Section title="Syncs">
        <Table
          label="Syncs"
          rows={syncs.items}
          total={syncs.total}
          pageKey="syncs"
          fold={5}
          empty="No syncs yet. One starts when upstream has a newer release."
          columns={{
            Sync: (sync) => (
              <>
                <Link to={`/syncs/${sync.id}`} className="row-link">
                  {moveOf(sync) || 'Sync'}
                </Link>
                <p className="line-clamp-2 text-xs text-muted">{sync.summary}</p>
              </>
            ),
            State: (sync) => <SyncBadge {...sync} />,
            Started: ({ createdAt }) => <Time at={createdAt} />,
          }}
        />
      </Section>
      <Changes />
      <CopySettings copy={copy} />
    </Page>
  );
}
