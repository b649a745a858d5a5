import { Plug, Plus } from 'lucide-react';
import { useState } from 'react';
import { Link, redirect, useLoaderData } from 'react-router';
import { createConnection, listConnections } from '../../../proto/connections.ts';
import { intents, load } from '../../door/graft.server.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import { Input, Pair, Select } from '../../ui/fields.tsx';
import { useLive } from '../../ui/live.ts';
import { Badge } from '../../ui/notice.tsx';
import { Empty, Outside, Page } from '../../ui/page.tsx';
import { pageIn } from '../../ui/paging.tsx';
import { SearchBox } from '../../ui/search.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { count } from '../../ui/words.ts';
import { ConnectionFields, connectionIn, needsSecret, schemes } from './fields.tsx';
import { presets } from './presets.ts';

export { clientAction } from '../../door/outcome.ts';

export const loader = load(async ({ graft, query }) => {
  const { items } = await graft.call(listConnections, {});
  const sought = query.query?.trim().toLowerCase() ?? '';
  const found = items.filter(({ vendor, baseUrl }) => `${vendor} ${baseUrl}`.includes(sought));
  return { ...pageIn(found, query.page), all: items.length };
});

export const action = intents({
  async create({ graft, form }) {
    const { id } = await graft.call(createConnection, { vendor: form.text('vendor'), ...connectionIn(form) });
    return redirect(`/connections/${id}`);
  },
});

const presetOptions = { '': 'Another API', ...Object.fromEntries(Object.keys(presets).map((name) => [name, name])) };

function NewConnection({ first = '' }: { first?: string }) {
  const [name, setName] = useState(first);
  const preset = presets[name];
  return (
    <DialogForm intent="create" submit="Connect">
      <Pair>
        <Select label="Preset" options={presetOptions} value={name} onChange={({ target }) => setName(target.value)} />
        <Input key={name} name="vendor" label="Vendor" defaultValue={name.toLowerCase()} placeholder="acme" />
      </Pair>
      <ConnectionFields
        key={name}
        start={preset ?? {}}
        keyHint={preset && <Outside href={preset.key[1]}>Get {preset.key[0]}.</Outside>}
      />
    </DialogForm>
  );
}

function Presets() {
  return (
    <div className="flex max-w-xl flex-wrap justify-center gap-2">
      {Object.keys(presets).map((name) => (
        <DialogButton key={name} label={name} title="New connection">
          <NewConnection first={name} />
        </DialogButton>
      ))}
    </div>
  );
}

export default function Connections() {
  const { items, total, all } = useLoaderData<typeof loader>();
  useLive(items.some(({ spec }) => spec.state === 'reading') ? 1 : 10);
  return (
    <Page
      title="Connections"
      lead="The APIs that your agents can build tools for. No agent ever sees their secrets."
      actions={
        <DialogButton label="New connection" tone="primary" icon={Plus}>
          <NewConnection />
        </DialogButton>
      }
    >
      {all === 0 ? (
        <Empty icon={Plug} title="No connections yet" action={<Presets />}>
          Ask an agent to connect an API and it proposes one here. Or start from one of these, and paste a key.
        </Empty>
      ) : (
        <div className="grid grid-cols-1 gap-3">
          <SearchBox label="Search connections" among={all} />
          <Table
            label="Connections"
            rows={items}
            total={total}
            empty="No connection matches."
            wrap={['Base URL']}
            columns={{
              Vendor: (connection) => (
                <>
                  <Link to={`/connections/${connection.id}`} className="row-link mr-2">
                    {connection.vendor}
                  </Link>
                  {connection.needsConsent && <Badge tone="warn">Needs a sign-in</Badge>}
                  {needsSecret(connection) && <Badge tone="warn">Needs a secret</Badge>}
                </>
              ),
              'Base URL': ({ baseUrl }) => <span className="text-muted">{baseUrl}</span>,
              Scheme: ({ scheme }) => schemes[scheme],
              Spec: ({ spec }) => {
                if (spec.state === 'ready') return count(spec.operations, 'operation');
                return spec.state === 'reading' ? <Badge tone="info">Reading</Badge> : <Badge>None</Badge>;
              },
              Added: ({ createdAt }) => <Time at={createdAt} />,
            }}
          />
        </div>
      )}
    </Page>
  );
}
