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
import { pageIn, SearchBox, Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { count } from '../../ui/words.ts';
import { ConnectionFields, connectionIn, schemes } from './fields.tsx';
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

function NewConnection() {
  const [name, setName] = useState('');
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

export default function Connections() {
  const { items, total, all } = useLoaderData<typeof loader>();
  useLive(items.some(({ spec }) => spec.state === 'reading') ? 1 : 10);
  return (
    <Page
      title="Connections"
      lead="The APIs that your agents can build tools for. Their secrets never leave Graft for an agent."
      actions={
        <DialogButton label="New connection" tone="primary" icon={Plus}>
          <NewConnection />
        </DialogButton>
      }
    >
      {all === 0 ? (
        <Empty icon={Plug} title="No connections yet">
          Ask an agent to connect an API and it proposes one here. Or add your own, with presets for GitHub, Slack,
          Stripe and more.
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
              Vendor: ({ id, vendor, scheme, hasSecret, needsConsent }) => (
                <>
                  <Link to={`/connections/${id}`} className="row-link mr-2">
                    {vendor}
                  </Link>
                  {needsConsent && <Badge tone="warn">Needs a sign-in</Badge>}
                  {!hasSecret && scheme !== 'none' && scheme !== 'oauth_code' && (
                    <Badge tone="warn">Needs a secret</Badge>
                  )}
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
