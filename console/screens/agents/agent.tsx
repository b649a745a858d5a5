import { Cable } from 'lucide-react';
import { useLoaderData } from 'react-router';
import { type AgentView, getAgent, revokeAgent, updateAgent } from '../../../proto/agents.ts';
import { listConnections } from '../../../proto/connections.ts';
import { listJobs } from '../../../proto/jobs.ts';
import { listApprovals, listHistory, listWorkingSet, setPromoted, withdrawApproval } from '../../../proto/toolbox.ts';
import { countUses, listUses } from '../../../proto/uses.ts';
import { intents, load } from '../../door/graft.server.ts';
import { Confirm, DialogButton } from '../../ui/dialog.tsx';
import { Actions, Form, Submit } from '../../ui/form.tsx';
import { useLive } from '../../ui/live.ts';
import { Badge, Notice } from '../../ui/notice.tsx';
import { Card, Ending, Page, Section } from '../../ui/page.tsx';
import { Time } from '../../ui/time.tsx';
import { Jobs } from '../jobs/jobs.tsx';
import { CallsChart, UsesTable } from './calls.tsx';
import { PermissionFields, type ScopeChoice, ScopeList, SettingsFields, scopeChoices, settingsIn } from './fields.tsx';
import { Approvals, History, WorkingSet } from './records.tsx';
import { Reconnect } from './setup.tsx';

export { clientAction } from '../../door/outcome.ts';

export const loader = load(async ({ graft, params: { id }, query }) => {
  const agent = await graft.call(getAgent, { id });
  const [connections, workingSet, approvals, history, jobs, uses, days] = await Promise.all([
    graft.call(listConnections, {}),
    graft.call(listWorkingSet, { id }),
    graft.call(listApprovals, { id }),
    graft.call(listHistory, { id, page: query.history }),
    graft.call(listJobs, { agentId: id, page: query.jobs }),
    graft.call(listUses, { agentId: id }),
    graft.call(countUses, { id }),
  ]);
  return { agent, connections: scopeChoices(connections.items), workingSet, approvals, history, jobs, uses, days };
});

export const action = intents({
  async settings({ graft, form, params: { id } }) {
    const permissions = form.checked('withPermissions') ? form.list('permissions') : undefined;
    await graft.call(updateAgent, { id, ...settingsIn(form), permissions });
    return 'Settings saved.';
  },
  async scope({ graft, form, params: { id } }) {
    await graft.call(updateAgent, { id, scope: form.list('scope') });
    return 'Scope saved. It holds from the next call.';
  },
  async promote({ graft, form, params: { id } }) {
    await graft.call(setPromoted, { id, toolId: form.text('choice'), promoted: true });
    return 'Tool promoted.';
  },
  async demote({ graft, form, params: { id } }) {
    await graft.call(setPromoted, { id, toolId: form.text('toolId'), promoted: false });
    return 'Tool demoted. It is still in your toolbox.';
  },
  async withdraw({ graft, form }) {
    await graft.call(withdrawApproval, { id: form.text('id') });
    return 'Approval withdrawn.';
  },
  async revoke({ graft, params: { id } }) {
    await graft.call(revokeAgent, { id });
    return 'Revoked. Its next call is refused.';
  },
});

function Scope({ agent, connections }: { agent: AgentView; connections: ScopeChoice[] }) {
  return (
    <Section title="Scope" lead="Its tools reach these connections and no others.">
      <Card>
        <Form intent="scope">
          <ScopeList key={agent.scope.join()} connections={connections} ticked={agent.scope} />
          {connections.length > 0 && (
            <Actions>
              <Submit tone="plain">Save scope</Submit>
            </Actions>
          )}
        </Form>
      </Card>
    </Section>
  );
}

function OwnSettings({ agent }: { agent: AgentView }) {
  return (
    <Section title="Name, cap and idle window" lead="A lower cap or a shorter window applies at the next sweep.">
      <Card>
        <Form intent="settings" values={{ withPermissions: 'yes' }}>
          <SettingsFields agent={agent} />
          <PermissionFields ticked={agent.permissions} />
          <Actions>
            <Submit tone="plain">Save settings</Submit>
          </Actions>
        </Form>
      </Card>
    </Section>
  );
}

export default function Agent() {
  const { agent, connections, workingSet, approvals, history, jobs, uses, days } = useLoaderData<typeof loader>();
  const revoked = !!agent.revokedAt;
  useLive(!revoked && 3);
  return (
    <Page
      key={agent.id}
      title={agent.name}
      back={{ to: '/agents', label: 'Agents' }}
      badge={revoked && <Badge tone="bad">Revoked</Badge>}
      lead={
        <>
          {agent.token ? <code>{agent.token.prefix}…</code> : 'OAuth'}
          {agent.harnesses.map((harness) => ` · ${harness}`)} · {agent.lastUsedAt && 'Last used '}
          <Time at={agent.lastUsedAt} never="Not used yet" />
        </>
      }
      actions={
        !revoked && (
          <DialogButton label="Connect a harness" icon={Cable} tone={agent.lastUsedAt ? 'plain' : 'primary'}>
            <Reconnect agent={agent} />
          </DialogButton>
        )
      }
    >
      {revoked && (
        <Notice tone="neutral">
          This agent can no longer call Graft, and what follows is its record. To connect its harness again, make a new
          agent.
        </Notice>
      )}
      <WorkingSet agent={agent} tools={workingSet.items} />
      {!revoked && <Scope agent={agent} connections={connections} />}
      <Approvals {...approvals} />
      <Section title="Recent calls">
        {uses.items.length > 0 && <CallsChart days={days.items} />}
        <UsesTable uses={uses.items} empty="No calls yet. They appear here once its harness connects." />
      </Section>
      <Jobs {...jobs} empty="No jobs yet. Each acquire of this agent is one." />
      <History {...history} />
      {!revoked && <OwnSettings agent={agent} />}
      {!revoked && (
        <Ending
          title="Revoke"
          lead="Stops this agent at once. Its working set and history are kept."
          actions={
            <Confirm
              intent="revoke"
              label={agent.token ? 'Revoke token' : 'Revoke agent'}
              title={`Revoke ${agent.name}?`}
            >
              Its next call is refused and its pending actions are cancelled. This cannot be undone.
            </Confirm>
          }
        />
      )}
    </Page>
  );
}
