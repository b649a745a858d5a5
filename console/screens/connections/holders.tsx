import { Plus } from 'lucide-react';
import { Link } from 'react-router';
import type { listAgents } from '../../../proto/agents.ts';
import type { Output } from '../../../proto/capability.ts';
import { DialogButton } from '../../ui/dialog.tsx';
import { Section } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { Picker } from '../picker.tsx';

/** The agents that have a connection in their scope. */
export function Holders({ connectionId, items, total }: { connectionId: string } & Output<typeof listAgents>) {
  return (
    <Section
      title="Agents"
      actions={
        <DialogButton label="Add an agent" small icon={Plus} tone={total ? 'plain' : 'primary'}>
          <Picker
            from={['outsiders', connectionId]}
            intent="share"
            submit="Add to its scope"
            label="Agent"
            hint="Its first build, and each kind of write, still ask you."
            empty="No other agent has the tools permission. Make one under Agents."
          />
        </DialogButton>
      }
    >
      <Table
        label="Agents"
        rows={items}
        total={total}
        pageKey="agents"
        fold={5}
        empty="No agent can use this connection yet. Add one, and ask it for what you need."
        columns={{
          Name: ({ id, name }) => (
            <Link to={`/agents/${id}`} className="row-link">
              {name}
            </Link>
          ),
          'Last used': ({ lastUsedAt }) => <Time at={lastUsedAt} />,
        }}
      />
    </Section>
  );
}
