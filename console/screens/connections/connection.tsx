import { KeyRound, LogIn, Pencil } from 'lucide-react';
import { Link, redirect, useLoaderData } from 'react-router';
import { getAgent, listAgents, updateAgent } from '../../../proto/agents.ts';
import {
  getConnection,
  readSpec,
  reclassifyOperation,
  removeConnection,
  searchOperations,
  testConnection,
  updateConnection,
} from '../../../proto/connections.ts';
import { consentPath } from '../../../proto/consents.ts';
import { addTool, listJobs } from '../../../proto/jobs.ts';
import { limits } from '../../../proto/limits.ts';
import { listTools } from '../../../proto/toolbox.ts';
import { intents, load } from '../../door/graft.server.ts';
import { invalid } from '../../door/submission.server.ts';
import { ButtonLink } from '../../ui/button.tsx';
import { Confirm, DialogButton, DialogForm } from '../../ui/dialog.tsx';
import { SecretInput } from '../../ui/fields.tsx';
import { useLive } from '../../ui/live.ts';
import { Badge } from '../../ui/notice.tsx';
import { Ending, Page, Section } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';
import { EffectBadge, ProofBadge } from '../badges.tsx';
import { Jobs } from '../jobs/jobs.tsx';
import { Details } from './details.tsx';
import { ConnectionFields, connectionIn, SecretHosts } from './fields.tsx';
import { Holders } from './holders.tsx';
import { Operations } from './operations.tsx';

export { clientAction } from '../../door/outcome.ts';

export const loader = load(async ({ graft, params: { id }, query }) => {
  const connection = await graft.call(getConnection, { id });
  const [agents, tools, jobs, operations] = await Promise.all([
    graft.call(listAgents, { connectionId: id, page: query.agents }),
    graft.call(listTools, { connectionId: id, page: query.tools }),
    graft.call(listJobs, { connectionId: id, page: query.jobs }),
    graft.call(searchOperations, { id, query: query.query }),
  ]);
  return { connection, agents, tools, jobs, operations };
});

export const action = intents(
  {
    test: ({ graft, params: { id } }) => graft.call(testConnection, { id }),
    async update({ graft, form, params: { id } }) {
      const cleared = { specUrl: form.optional('specUrl') ?? null, docsUrl: form.optional('docsUrl') ?? null };
      await graft.call(updateConnection, { id, ...connectionIn(form), ...cleared });
      return 'Connection saved.';
    },
    async secret({ graft, form, params: { id } }) {
      await graft.call(updateConnection, { id, secret: form.text('secret') });
      return 'Secret replaced.';
    },
    async share({ graft, form, params }) {
      const { id, name, scope } = await graft.call(getAgent, { id: form.text('choice') });
      await graft.call(updateAgent, { id, scope: [...scope, params.id] });
      return `${name} can use it from its next call.`;
    },
    readSpec: ({ graft, params: { id } }) => graft.call(readSpec, { id }),
    async uploadSpec({ graft, form, params: { id } }) {
      const file = form.file('file');
      if (file && form.optional('text')) throw invalid('text', 'Choose a file or paste the spec, not both.');
      const text = file ? await file.text() : form.optional('text');
      if (!text) throw invalid('file', file ? 'This file is empty.' : 'Choose a file, or paste the spec below.');
      return graft.call(readSpec, { id, text });
    },
    async reclassify({ graft, form, params: { id } }) {
      const effect = form.optional('effect') ?? null;
      await graft.call(reclassifyOperation, { id, operation: form.text('operation'), effect });
      return 'Operation reclassified.';
    },
    async addTool({ graft, form, params }) {
      const tool = { connectionId: params.id, operation: form.text('operation'), example: form.json('example') };
      return redirect(`/jobs/${(await graft.call(addTool, tool)).jobId}`);
    },
    async remove({ graft, params: { id } }) {
      await graft.call(removeConnection, { id });
      return redirect('/connections');
    },
  },
  limits.specs.bytes,
);

export default function Connection() {
  const { connection, agents, tools, jobs, operations } = useLoaderData<typeof loader>();
  const { vendor, scheme, hosts, spec, hasSecret, needsConsent } = connection;
  useLive(spec.state === 'reading' ? 1 : 5);
  return (
    <Page
      key={connection.id}
      title={vendor}
      lead={connection.baseUrl}
      back={{ to: '/connections', label: 'Connections' }}
      actions={
        <>
          {scheme === 'oauth_code' && (
            <ButtonLink
              reloadDocument
              to={consentPath(connection.id)}
              icon={LogIn}
              tone={needsConsent ? 'primary' : 'plain'}
            >
              {needsConsent ? `Sign in to ${vendor}` : 'Sign in again'}
            </ButtonLink>
          )}
          {scheme !== 'none' && (
            <DialogButton label={hasSecret ? 'Replace secret' : 'Enter secret'} icon={KeyRound}>
              <DialogForm intent="secret" submit="Save secret">
                <SecretInput name="secret" label="Secret" hint={<SecretHosts {...connection} />} />
              </DialogForm>
            </DialogButton>
          )}
          <DialogButton label="Edit" title={`Edit ${vendor}`} icon={Pencil}>
            <DialogForm intent="update" submit="Save">
              <ConnectionFields start={{ ...connection, hosts: hosts.slice(1) }} hasSecret={hasSecret} />
            </DialogForm>
          </DialogButton>
        </>
      }
    >
      <Details connection={connection} />
      <Holders connectionId={connection.id} {...agents} />
      <Section title="Tools">
        <Table
          label="Tools"
          rows={tools.items}
          total={tools.total}
          pageKey="tools"
          fold={10}
          empty="No tools yet. An agent acquires them, or you can add one from the operations below."
          columns={{
            Tool: ({ id, tool, description, retiredAt }) => (
              <>
                <Link to={`/tools/${id}`} className="row-link mr-2">
                  <code>{tool}</code>
                </Link>
                {retiredAt && <Badge>Retired</Badge>}
                <p className="line-clamp-1 text-xs text-muted">{description}</p>
              </>
            ),
            Effect: ({ effect }) => <EffectBadge of={effect} />,
            Proof: ({ proof }) => <ProofBadge of={proof} />,
            Version: ({ version }) => version,
          }}
        />
      </Section>
      <Operations spec={spec} operations={operations} />
      <Jobs {...jobs} empty="No tool has been built on this connection yet." />
      <Ending
        title="Remove"
        lead="Deletes this connection with its secret, tools and approvals."
        actions={
          <Confirm intent="remove" label="Remove connection" title={`Remove ${vendor}?`}>
            Its secret, its tools with all their versions, and its approvals are deleted. This cannot be undone.
          </Confirm>
        }
      />
    </Page>
  );
}
