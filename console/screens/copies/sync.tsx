import { useLoaderData } from 'react-router';
import { copyStatus } from '../../../proto/copies.ts';
import { listPendingConflicts } from '../../../proto/stops.ts';
import { cancelSync, getSync, type SyncState, type SyncTrigger, type TestReport } from '../../../proto/syncs.ts';
import { intents, load } from '../../door/graft.server.ts';
import { Code } from '../../ui/code.tsx';
import { ActionButton } from '../../ui/form.tsx';
import { useLive } from '../../ui/live.ts';
import { badgeOf, Notice, type Tone } from '../../ui/notice.tsx';
import { Card, Facts, Page, Section } from '../../ui/page.tsx';
import { pageIn } from '../../ui/paging.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { type StepState, Steps } from '../workflow.tsx';
import { isOpen, moveOf, OutcomeBadge, SyncBadge, short } from './standing.tsx';
import { Stops } from './stops.tsx';
import { SyncLinks } from './sync-links.tsx';

export { clientAction } from '../../door/outcome.ts';

export const loader = load(async ({ graft, params: { id }, query }) => {
  const { changes, ...sync } = await graft.call(getSync, { id });
  const [{ copy }, stops] = await Promise.all([
    graft.call(copyStatus, { copyId: sync.copyId, waitSeconds: 0 }),
    graft.call(listPendingConflicts, { copyId: sync.copyId }),
  ]);
  return {
    sync,
    name: copy.name,
    stops: copy.lastSync?.id === sync.id && stops,
    changes: pageIn(changes, query.changes),
  };
});

export const action = intents({
  async cancel({ graft, params: { id } }) {
    await graft.call(cancelSync, { id });
    return 'Sync cancelled.';
  },
});

const looks: Record<SyncState, [Tone, StepState]> = {
  running: ['info', 'running'],
  waiting: ['warn', 'waiting'],
  moved: ['good', 'done'],
  current: ['good', 'done'],
  stayed: ['bad', 'stopped'],
};

const starters: Record<SyncTrigger, string> = { person: 'you', agent: 'an agent', watch: "Graft's watch" };

const Verdict = badgeOf<TestReport['verdict']>({
  passed: ['good', 'Passed'],
  failed: ['bad', 'Failed'],
  untested: ['neutral', 'Untested'],
});

function Tests({ verdict, command, durationMs, trace, log }: TestReport & { log: string }) {
  return (
    <Section title="Tests">
      <Card>
        <Facts
          of={[
            ['Verdict', <Verdict key="verdict" of={verdict} />],
            ['Command', command && <code>{command}</code>],
            ['Took', durationMs !== undefined && `${(durationMs / 1000).toFixed(1)} s`],
            ['Change at fault', trace?.change && `${trace.change.subject} (${short(trace.change.commit)})`],
            ['Before the carry', trace?.failedBefore && "They fail on the copy's branch as it is."],
          ]}
        />
        {log && <Code label="Test log" text={log} tail />}
      </Card>
    </Section>
  );
}

export default function Sync() {
  const { sync, name, stops, changes } = useLoaderData<typeof loader>();
  const [tone, lastStep] = looks[sync.state];
  useLive(sync.state === 'running' ? 1 : (sync.state === 'waiting' || sync.delivery === 'open') && 3);
  return (
    <Page
      title={`Sync ${moveOf(sync)}`}
      back={{ to: `/copies/${sync.copyId}`, label: name }}
      badge={<SyncBadge {...sync} />}
      lead={
        <>
          Started <Time at={sync.createdAt} /> by {starters[sync.trigger]}
          {sync.branch && ` · ${sync.branch}`}
        </>
      }
      actions={
        <>
          {isOpen(sync) && <ActionButton intent="cancel">Cancel sync</ActionButton>}
          <SyncLinks {...sync} />
        </>
      }
    >
      <Notice tone={tone} role="status">
        {sync.summary}
      </Notice>
      {stops && <Stops {...stops} />}
      <Steps steps={sync.steps} last={lastStep} workflowId={sync.workflowId} />
      {changes.total > 0 && (
        <Section title="Changes" lead="What became of each one.">
          <Table
            label="Changes"
            rows={changes.items}
            total={changes.total}
            pageKey="changes"
            fold={10}
            columns={{
              Change: ({ subject, note }) => (
                <>
                  <span className="font-medium">{subject}</span>
                  <p className="text-xs text-muted">{note}</p>
                </>
              ),
              Outcome: ({ outcome }) => <OutcomeBadge of={outcome} />,
              Commit: ({ commit }) => <code className="text-muted">{short(commit)}</code>,
            }}
          />
        </Section>
      )}
      {sync.tests && <Tests {...sync.tests} />}
    </Page>
  );
}
