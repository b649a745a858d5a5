import { useState } from 'react';
import type { AgentView } from '../../../proto/agents.ts';
import type { Permission } from '../../../proto/capability.ts';
import type { ConnectionView } from '../../../proto/connections.ts';
import { limits } from '../../../proto/limits.ts';
import type { Submission } from '../../door/submission.server.ts';
import { Checkbox, Group, Input, Pair } from '../../ui/fields.tsx';
import { hostOf } from '../../ui/words.ts';

export const settingsIn = (form: Submission) => ({
  name: form.text('name'),
  workingSetCap: form.optional('workingSetCap'),
  idleDays: form.optional('idleDays'),
});

export function SettingsFields({ agent }: { agent?: AgentView }) {
  const { workingSetCap, idleDays } = agent ?? limits.agents;
  return (
    <>
      <Input
        name="name"
        label="Name"
        defaultValue={agent?.name}
        placeholder="laptop Hermes"
        hint="Which harness this is, and where it runs."
      />
      <Pair>
        <Input
          name="workingSetCap"
          label="Working-set cap"
          type="number"
          min={1}
          max={limits.agents.workingSetCapMax}
          defaultValue={workingSetCap}
          hint="The most tools in its list at one time."
        />
        <Input
          name="idleDays"
          label="Idle window (days)"
          type="number"
          min={1}
          max={limits.agents.idleDaysMax}
          defaultValue={idleDays}
          hint="Unused for this long, a tool leaves the list."
        />
      </Pair>
    </>
  );
}

export type ScopeChoice = Pick<ConnectionView, 'id' | 'vendor' | 'baseUrl'>;

export const scopeChoices = (connections: ConnectionView[]): ScopeChoice[] =>
  connections.map(({ id, vendor, baseUrl }) => ({ id, vendor, baseUrl }));

const unfilteredMax = 8;

/** A checkbox named `scope` for each connection. One that the filter hides keeps its tick. */
export function ScopeList({ connections, ticked = [] }: { connections: ScopeChoice[]; ticked?: string[] }) {
  const [filter, setFilter] = useState('');
  if (connections.length === 0) {
    return (
      <p className="text-muted">No connections yet. When the agent proposes one and you connect it, it lands here.</p>
    );
  }
  const inScope = new Set(ticked);
  return (
    <>
      {connections.length > unfilteredMax && (
        <input
          type="search"
          aria-label="Filter connections"
          placeholder="Filter connections"
          onChange={(event) => setFilter(event.target.value.trim().toLowerCase())}
          onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
          className="control"
        />
      )}
      <div className="-m-1 grid max-h-64 grid-cols-1 gap-2.5 overflow-y-auto p-1 sm:grid-cols-2">
        {connections.map(({ id, vendor, baseUrl }) => (
          <div key={id} hidden={!vendor.includes(filter)}>
            <Checkbox name="scope" value={id} label={vendor} hint={hostOf(baseUrl)} defaultChecked={inScope.has(id)} />
          </div>
        ))}
      </div>
    </>
  );
}

const permissionHints: Record<Permission, string> = {
  read: 'See copies, syncs, conflicts and usage.',
  sync: 'Track repositories and start syncs.',
  resolve: 'Hand in resolutions and answer questions.',
  tools: 'Acquire and run tools on the connections in its scope.',
};

export function PermissionFields({ ticked, among }: { ticked: Permission[]; among?: Permission[] }) {
  const offered = Object.entries(permissionHints).filter(([name]) => among?.includes(name as Permission) ?? true);
  return (
    <Group label="Permissions">
      <div className="grid grid-cols-1 gap-2.5 sm:grid-cols-2">
        {offered.map(([name, hint]) => (
          <Checkbox
            key={name}
            name="permissions"
            value={name}
            label={name}
            hint={hint}
            defaultChecked={ticked.includes(name as Permission)}
          />
        ))}
      </div>
    </Group>
  );
}
