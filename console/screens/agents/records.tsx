import { Link } from 'react-router';
import type { Choice } from '../../../proto/actions.ts';
import type { AgentView } from '../../../proto/agents.ts';
import type { Output } from '../../../proto/capability.ts';
import type { Cause, listApprovals, listHistory, listWorkingSet } from '../../../proto/toolbox.ts';
import { DialogButton } from '../../ui/dialog.tsx';
import { ActionButton } from '../../ui/form.tsx';
import { Badge, badgeOf } from '../../ui/notice.tsx';
import { Section } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { EffectBadge } from '../badges.tsx';
import { Picker } from '../picker.tsx';

const causes: Record<Cause, string> = {
  acquire: 'An acquire job',
  agent: 'The agent',
  person: 'You',
  cap: 'The cap was reached',
  idle: 'It was idle too long',
  retired: 'It was retired',
};

export function WorkingSet({ agent, tools }: { agent: AgentView; tools: Output<typeof listWorkingSet>['items'] }) {
  const revoked = !!agent.revokedAt;
  const promote = (
    <DialogButton label="Promote a tool" small>
      <Picker
        from={['promotable', agent.id]}
        intent="promote"
        submit="Promote"
        label="Tool"
        hint="Those in your toolbox that its scope reaches."
        empty="Your toolbox has no other tool that its scope reaches."
      />
    </DialogButton>
  );
  return (
    <Section
      title="Working set"
      lead={`The tools in its list, beside Graft's own: ${tools.length} of at most ${agent.workingSetCap}.`}
      actions={!revoked && agent.scope.length > 0 && promote}
    >
      <Table
        label="Working set"
        rows={tools}
        fold={10}
        empty="No tools yet. Ask the agent for something that no tool covers, and it acquires one."
        columns={{
          Tool: ({ id, tool }) => (
            <Link to={`/tools/${id}`} className="row-link">
              <code>{tool}</code>
            </Link>
          ),
          Effect: ({ effect }) => <EffectBadge of={effect} />,
          'Promoted by': ({ promotedBy }) => causes[promotedBy],
          'Last used': ({ lastUsedAt }) => <Time at={lastUsedAt} />,
        }}
        actions={({ id }) =>
          !revoked && (
            <ActionButton intent="demote" values={{ toolId: id }} small>
              Demote
            </ActionButton>
          )
        }
      />
    </Section>
  );
}

const Answer = badgeOf<Choice>({ allow: ['good', 'Allowed'], once: ['info', 'Allowed once'], deny: ['bad', 'Denied'] });

export function Approvals({ items }: Output<typeof listApprovals>) {
  return (
    <Section title="Approvals" lead="Your standing answers. Withdraw one and the agent has to ask again.">
      <Table
        label="Approvals"
        rows={items}
        fold={10}
        empty="No standing answers. Reads never ask; a first build and each kind of write do."
        wrap={['For']}
        columns={{
          Tool: ({ tool, vendor }) => <code className="font-medium">{tool ?? vendor}</code>,
          For: ({ subject }) => (subject === 'build' ? 'Building tools' : <code>{subject}</code>),
          Answer: ({ choice }) => <Answer of={choice} />,
          Given: ({ createdAt }) => <Time at={createdAt} />,
        }}
        actions={({ id }) => (
          <ActionButton intent="withdraw" values={{ id }} small>
            Withdraw
          </ActionButton>
        )}
      />
    </Section>
  );
}

export function History({ items, total }: Output<typeof listHistory>) {
  return (
    <Section title="History" lead="What entered and left the working set, and why.">
      <Table
        label="History"
        rows={items}
        total={total}
        pageKey="history"
        fold={6}
        empty="Nothing has been promoted yet."
        columns={{
          Tool: ({ tool }) => <code>{tool}</code>,
          Event: ({ event }) => (event === 'promoted' ? <Badge tone="good">Promoted</Badge> : <Badge>Demoted</Badge>),
          Cause: ({ cause }) => causes[cause],
          When: ({ at }) => <Time at={at} />,
        }}
      />
    </Section>
  );
}
