import { Bot, Plus, SquareTerminal } from 'lucide-react';
import { Link, useLoaderData } from 'react-router';
import { type AgentView, connectClaudeCode, createAgent, listAgents } from '../../../proto/agents.ts';
import { permissions } from '../../../proto/capability.ts';
import { listConnections } from '../../../proto/connections.ts';
import { intents, load } from '../../door/graft.server.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import { Checkbox, Group } from '../../ui/fields.tsx';
import { Badge } from '../../ui/notice.tsx';
import { Empty, Page } from '../../ui/page.tsx';
import { SearchBox } from '../../ui/search.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { count } from '../../ui/words.ts';
import { hideChecklist, progressOf } from './checklist.server.ts';
import { Checklist } from './checklist.tsx';
import { type ScopeChoice, ScopeList, SettingsFields, scopeChoices, settingsIn } from './fields.tsx';
import { HarnessSetup, TokenForm, useMcpUrl } from './setup.tsx';

export { clientAction } from '../../door/outcome.ts';

export const loader = load(async (visit) => {
  const { graft, query } = visit;
  const [agents, connections] = await Promise.all([
    graft.call(listAgents, { page: query.page, query: query.query }),
    graft.call(listConnections, {}),
  ]);
  const progress = await progressOf(visit, connections.items.length);
  return { agents, progress, connections: scopeChoices(connections.items), searching: !!query.query };
});

export const action = intents({
  create: ({ graft, form }) =>
    graft.call(createAgent, {
      ...settingsIn(form),
      scope: form.list('scope'),
      permissions: form.checked('forks') ? [...permissions] : ['tools'],
    }),
  claudeCode: ({ graft }) => graft.call(connectClaudeCode, {}),
  hideChecklist: ({ form }) => hideChecklist(form.text('personId')),
});

function NewAgent({ connections }: { connections: ScopeChoice[] }) {
  return (
    <DialogButton label="New agent" tone="primary" icon={Plus}>
      <TokenForm intent="create" submit="Create agent" setup={(token) => <HarnessSetup token={token} />}>
        <SettingsFields />
        <Group label="Scope" hint="Its tools reach these connections and no others.">
          <ScopeList connections={connections} />
        </Group>
        <Checkbox
          name="forks"
          role="switch"
          label="Look after forks"
          hint="Adds the read, sync and resolve permissions."
          className="border-t pt-4"
        />
      </TokenForm>
    </DialogButton>
  );
}

function ConnectClaudeCode() {
  return (
    <DialogButton label="Connect Claude Code" icon={SquareTerminal}>
      <TokenForm
        intent="claudeCode"
        submit="Make token"
        setup={(token) => <HarnessSetup token={token} first="claudeCode" />}
      >
        <p className="text-muted">
          Claude Code gets one agent with every permission. If you connected it before, its previous token stops working
          and its scope, working set and approvals stay.
        </p>
      </TokenForm>
    </DialogButton>
  );
}

const harnessesOf = ({ harnesses, origin }: AgentView) =>
  [...new Set([...(origin === 'claude_code' ? ['Claude Code'] : []), ...harnesses])].join(', ');

export default function Agents() {
  const { agents, progress, connections, searching } = useLoaderData<typeof loader>();
  const mcpUrl = useMcpUrl();
  return (
    <Page
      title="Agents"
      lead="Each harness that connects to Graft is an agent, with its own scope and tools."
      actions={
        <>
          <ConnectClaudeCode />
          <NewAgent connections={connections} />
        </>
      }
    >
      {agents.total === 0 && !searching ? (
        <Empty icon={Bot} title="No agents yet">
          Start with New agent: you get a token, and a block to paste into Hermes, OpenClaw or any MCP client. In Claude
          or ChatGPT, add <code>{mcpUrl}</code> as a connector instead.
        </Empty>
      ) : (
        <div className="grid grid-cols-1 gap-3">
          <SearchBox label="Search agents" among={agents.total} />
          <Table
            label="Agents"
            rows={agents.items}
            total={agents.total}
            empty="No agent has that in its name."
            wrap={['Harnesses']}
            columns={{
              Name: (agent) => (
                <>
                  <Link to={`/agents/${agent.id}`} className="row-link mr-2">
                    {agent.name}
                  </Link>
                  {agent.revokedAt && <Badge tone="bad">Revoked</Badge>}
                </>
              ),
              Harnesses: (agent) => harnessesOf(agent) || <span className="text-muted">Any</span>,
              Token: ({ token }) => (token ? <code>{token.prefix}…</code> : 'OAuth'),
              Scope: ({ scope }) => (
                <span className="text-muted">{scope.length > 0 ? count(scope.length, 'connection') : 'Empty'}</span>
              ),
              'Last used': ({ lastUsedAt }) => <Time at={lastUsedAt} />,
            }}
            actions={(agent) =>
              !agent.revokedAt && (
                <DialogButton label="Edit" title={`Edit ${agent.name}`} small>
                  <DialogForm intent="settings" action={`/agents/${agent.id}`} submit="Save">
                    <SettingsFields agent={agent} />
                  </DialogForm>
                </DialogButton>
              )
            }
          />
        </div>
      )}
      {progress && <Checklist {...progress} />}
    </Page>
  );
}
