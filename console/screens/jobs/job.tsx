import { Link, useLoaderData } from 'react-router';
import { getAgent } from '../../../proto/agents.ts';
import { getConnection } from '../../../proto/connections.ts';
import { cancelJob, getJob, type JobResult, type JobStatus } from '../../../proto/jobs.ts';
import { intents, load } from '../../door/graft.server.ts';
import { Code } from '../../ui/code.tsx';
import { Disclosure } from '../../ui/fields.tsx';
import { ActionButton } from '../../ui/form.tsx';
import { useLive } from '../../ui/live.ts';
import { Notice } from '../../ui/notice.tsx';
import { Card, Facts, Page, Section } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { ShownRequest } from '../actions/request.tsx';
import { EffectBadge, JobBadge, ProofBadge } from '../badges.tsx';
import { ReviewRequest, type StepState, Steps } from '../workflow.tsx';

export { clientAction } from '../../door/outcome.ts';

export const loader = load(async ({ graft, params: { id } }) => {
  const job = await graft.call(getJob, { id });
  const [connection, agent] = await Promise.all([
    graft.call(getConnection, { id: job.connectionId }),
    job.agentId ? graft.call(getAgent, { id: job.agentId }) : null,
  ]);
  return { job, vendor: connection.vendor, agent };
});

export const action = intents({
  async cancel({ graft, params }) {
    await graft.call(cancelJob, { jobId: params.id });
    return 'Job cancelled.';
  },
});

const lastStep: Record<JobStatus, StepState> = {
  awaiting_approval: 'waiting',
  needs_input: 'waiting',
  running: 'running',
  succeeded: 'done',
  failed: 'stopped',
};

function Result({ result }: { result: JobResult }) {
  return (
    <Section title="Result">
      <Card>
        <Facts
          of={[
            ['Tool', <code key="tool">{result.tool}</code>],
            ['Operation', result.operation && <code>{result.operation}</code>],
            ['Effect', <EffectBadge key="effect" of={result.effect} />],
            ['Proof', <ProofBadge key="proof" of={result.proof} />],
          ]}
        />
        {result.request && <ShownRequest label="Built, and not sent" request={result.request} />}
        <Disclosure label="What it takes">
          <Code label="Input schema" text={JSON.stringify(result.inputSchema, null, 2)} />
        </Disclosure>
      </Card>
    </Section>
  );
}

export default function Job() {
  const { job, vendor, agent } = useLoaderData<typeof loader>();
  const open = job.status !== 'succeeded' && job.status !== 'failed';
  useLive(open && 1);
  return (
    <Page
      title={job.goal}
      back={{ to: `/connections/${job.connectionId}`, label: vendor }}
      badge={<JobBadge {...job} />}
      lead={
        <>
          Started <Time at={job.createdAt} />
          {agent && ' by '}
          {agent && (
            <Link to={`/agents/${agent.id}`} className="link">
              {agent.name}
            </Link>
          )}
        </>
      }
      actions={
        open && (
          <>
            <ActionButton intent="cancel">Cancel job</ActionButton>
            {job.status === 'awaiting_approval' && <ReviewRequest actionId={job.actionId} />}
          </>
        )
      }
    >
      {job.status === 'failed' && <Notice tone={job.error === 'cancelled' ? 'neutral' : 'bad'}>{job.message}</Notice>}
      {job.status === 'needs_input' && !job.candidates?.length && (
        <Notice tone="warn">Waiting for the agent, which was told: {job.message}</Notice>
      )}
      <Steps steps={job.progress.map((text) => ({ text }))} last={lastStep[job.status]} workflowId={job.workflowId} />
      {!!job.candidates?.length && (
        <Section title="Candidates" lead="The agent has been asked to choose one, or to say more.">
          <Table
            label="Candidates"
            rows={job.candidates}
            wrap={['Summary']}
            columns={{ Operation: ({ operation }) => <code>{operation}</code>, Summary: ({ summary }) => summary }}
          />
        </Section>
      )}
      {job.result && <Result result={job.result} />}
    </Page>
  );
}
