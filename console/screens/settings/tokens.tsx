import { Plus } from 'lucide-react';
import { Link, useLoaderData } from 'react-router';
import { createAgent, listAgents, revokeAgent } from '../../../proto/agents.ts';
import { day, limits } from '../../../proto/limits.ts';
import { listUses } from '../../../proto/uses.ts';
import { intents, load } from '../../door/graft.server.ts';
import { Code } from '../../ui/code.tsx';
import { Confirm, DialogButton } from '../../ui/dialog.tsx';
import { Input } from '../../ui/fields.tsx';
import { useLive } from '../../ui/live.ts';
import { Badge } from '../../ui/notice.tsx';
import { Section } from '../../ui/page.tsx';
import { SearchBox } from '../../ui/search.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { UsesTable } from '../agents/calls.tsx';
import { PermissionFields } from '../agents/fields.tsx';
import { clientConfig } from '../agents/harnesses.ts';
import { TokenForm, useMcpUrl } from '../agents/setup.tsx';

export { clientAction } from '../../door/outcome.ts';

export const loader = load(async ({ graft, query }) => {
  const [tokens, uses] = await Promise.all([
    graft.call(listAgents, { origin: 'settings', page: query.page, query: query.query }),
    graft.call(listUses, {}),
  ]);
  return { tokens, uses: uses.items, searching: !!query.query };
});

export const action = intents({
  create: ({ graft, form }) =>
    graft.call(createAgent, { name: form.text('name'), permissions: form.list('permissions'), origin: 'settings' }),
  async revoke({ graft, form }) {
    await graft.call(revokeAgent, { id: form.text('id') });
    return 'Token revoked.';
  },
});

export default function Tokens() {
  const { tokens, uses, searching } = useLoaderData<typeof loader>();
  const url = useMcpUrl();
  useLive(10);
  return (
    <>
      <Section
        title="Tokens"
        lead="For scripts and MCP clients. Each is an agent with the permissions that you tick."
        actions={
          <DialogButton label="New token" tone="primary" icon={Plus}>
            <TokenForm
              intent="create"
              submit="Create token"
              setup={(token) => (
                <Code label="MCP config, with the token in it" text={clientConfig(url, `Bearer ${token}`)} />
              )}
            >
              <Input name="name" label="Name" placeholder="status dashboard" />
              <PermissionFields ticked={['read']} />
            </TokenForm>
          </DialogButton>
        }
      >
        <SearchBox label="Search tokens" among={tokens.total} />
        <Table
          label="Tokens"
          rows={tokens.items}
          total={tokens.total}
          fold={10}
          empty={
            searching
              ? 'No token has that in its name.'
              : 'No tokens yet. Give each only what it needs: a dashboard needs read and nothing else.'
          }
          columns={{
            Name: ({ id, name }) => (
              <Link to={`/agents/${id}`} className="row-link">
                {name}
              </Link>
            ),
            Token: ({ token }) => <code>…{token?.lastFour}</code>,
            Permissions: ({ permissions }) => permissions.join(', '),
            'Last used': ({ lastUsedAt }) => <Time at={lastUsedAt} />,
          }}
          actions={({ id, name, revokedAt }) =>
            revokedAt ? (
              <Badge tone="bad">Revoked</Badge>
            ) : (
              <Confirm intent="revoke" values={{ id }} label="Revoke" title={`Revoke ${name}?`} small>
                Whatever uses this token is refused from its next call. This cannot be undone.
              </Confirm>
            )
          }
        />
      </Section>
      <Section
        title="Recent uses"
        lead={`Of all your tokens, by MCP or REST. Kept for ${limits.agents.useKeptMs / day} days, without arguments.`}
      >
        <UsesTable uses={uses} empty="No token has been used yet." />
      </Section>
    </>
  );
}
