import { useState } from 'react';
import { redirectDocument, useLoaderData } from 'react-router';
import { permissions as allPermissions } from '../../../proto/capability.ts';
import { listConnections } from '../../../proto/connections.ts';
import { allowAuthorization, type ClientView, denyAuthorization, getAuthorization } from '../../../proto/oauth.ts';
import { getSession } from '../../../proto/persons.ts';
import { intents, load } from '../../door/graft.server.ts';
import { Doorstep } from '../../ui/doorstep.tsx';
import { Group, Input, Select } from '../../ui/fields.tsx';
import { Actions, Form, Submit } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { PermissionFields, ScopeList, scopeChoices } from './fields.tsx';

export { clientAction } from '../../door/outcome.ts';

export const loader = load(async ({ graft, door, params: { id } }) => {
  const [asked, connections, { person }] = await Promise.all([
    graft.call(getAuthorization, { id }),
    graft.call(listConnections, {}),
    graft.call(getSession, {}),
  ]);
  // A form that is sent before the page's script runs is redirected on to the client.
  door.letFormsLeave();
  return { ...asked, connections: scopeChoices(connections.items), email: person?.email };
});

export const action = intents({
  async answer({ graft, form, params: { id } }) {
    if (form.checked('deny')) return redirectDocument((await graft.call(denyAuthorization, { id })).url);
    const agentId = form.optional('agentId');
    const fresh = { name: form.text('name'), scope: form.list('scope'), permissions: form.list('permissions') };
    return redirectDocument((await graft.call(allowAuthorization, agentId ? { id, agentId } : { id, ...fresh })).url);
  },
});

function WhoAsks({ name, returnsTo, place, posesAs }: ClientView) {
  const host = <strong className="font-semibold wrap-anywhere">{returnsTo}</strong>;
  if (posesAs) {
    return (
      <Notice tone="bad">
        <strong className="font-semibold">This may not be {posesAs.product}.</strong> It calls itself {name}, but you
        will be sent back to {host}, not to {posesAs.host}. Cancel unless you know that address.
      </Notice>
    );
  }
  if (place === 'chat') return <Notice tone="good">You will be sent back to {host}.</Notice>;
  return (
    <Notice tone={place === 'site' ? 'warn' : 'info'}>
      You will be sent back to {host}
      {place === 'computer' && ', a program on this computer'}. Graft cannot confirm its name, so connect only if you
      started this yourself.
    </Notice>
  );
}

export default function Connect() {
  const { client, permissions, agents, connections, email } = useLoaderData<typeof loader>();
  const [agentId, choose] = useState('');
  const agent = agents.find(({ id }) => id === agentId);
  const held = agent?.permissions.filter((permission) => permissions.includes(permission));
  return (
    <Doorstep
      title={`Connect ${client.name} to Graft`}
      lead="It will call Graft as one of your agents, until you revoke that agent."
      footer={<p>Signed in as {email}</p>}
    >
      <Form intent="answer">
        <WhoAsks {...client} />
        <Select
          name="agentId"
          label="Connect as"
          options={{ '': 'A new agent', ...Object.fromEntries(agents.map(({ id, name }) => [id, name])) }}
          onChange={(event) => choose(event.target.value)}
          hint={
            held && `Its scope, working set and approvals apply as they are. Permissions: ${held.join(', ') || 'none'}.`
          }
        />
        <fieldset hidden={!!agent} disabled={!!agent} className="grid min-w-0 grid-cols-1 gap-4">
          <Input name="name" label="Name" defaultValue={client.name} />
          <Group label="Scope" hint="Its tools reach these connections and no others.">
            <ScopeList connections={connections} />
          </Group>
          <PermissionFields
            among={permissions}
            ticked={permissions.length < allPermissions.length ? permissions : ['tools']}
          />
        </fieldset>
        <Actions className="mt-1 *:flex-1">
          <Submit>Connect</Submit>
          <Submit tone="plain" name="deny" value="yes" formNoValidate>
            Cancel
          </Submit>
        </Actions>
      </Form>
    </Doorstep>
  );
}
