import { Plus } from 'lucide-react';
import { useState } from 'react';
import { useLoaderData } from 'react-router';
import {
  createGitHost,
  type ForgeKind,
  type GitHostView,
  listGitHosts,
  removeGitHost,
} from '../../../proto/git-hosts.ts';
import { intents, load } from '../../door/graft.server.ts';
import { Confirm, DialogButton, DialogForm } from '../../ui/dialog.tsx';
import { Input, Pair, SecretInput, Select } from '../../ui/fields.tsx';
import { Section } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { hostOf } from '../../ui/words.ts';
import { AllowHost } from '../allow-host.tsx';

export { clientAction } from '../../door/outcome.ts';

export const loader = load(({ graft }) => graft.call(listGitHosts, {}));

export const action = intents({
  async save({ graft, form }) {
    await graft.call(createGitHost, {
      forge: form.text('forge'),
      baseUrl: form.text('baseUrl'),
      username: form.optional('username'),
      secret: form.optional('secret'),
      allowHost: form.checked('allowHost'),
    });
    return 'Git host saved.';
  },
  async remove({ graft, form }) {
    await graft.call(removeGitHost, { id: form.text('id') });
    return 'Git host removed.';
  },
});

const forges: Record<ForgeKind, string> = { github: 'GitHub', gitea: 'Gitea or Forgejo', plain: 'Plain git' };

const needs: Record<ForgeKind, string> = {
  github: 'It needs to read and write Contents, Pull requests and Workflows on your forks.',
  gitea: 'It needs to read and write repositories.',
  plain: 'It needs to fetch and push. Graft pushes a branch here, and opens no pull request.',
};

function GitHostForm({ host }: { host?: GitHostView }) {
  const [forge, setForge] = useState(host?.forge ?? 'github');
  return (
    <DialogForm intent="save" submit="Save">
      <Pair>
        <Select
          name="forge"
          label="Forge"
          options={forges}
          value={forge}
          onChange={({ target }) => setForge(target.value as ForgeKind)}
        />
        <Input
          key={String(forge === 'github')}
          name="baseUrl"
          label="Address"
          inputMode="url"
          readOnly={!!host}
          defaultValue={host?.baseUrl ?? (forge === 'github' ? 'https://github.com' : '')}
          placeholder="https://git.example.com"
        />
      </Pair>
      <Input name="username" label="Username" optional defaultValue={host?.username ?? ''} />
      <SecretInput name="secret" label="Token" optional={forge === 'plain'} hint={needs[forge]} />
      <AllowHost />
    </DialogForm>
  );
}

export default function GitHosts() {
  const { items } = useLoaderData<typeof loader>();
  return (
    <Section
      title="Git hosts"
      lead="Where your forks live. Only syncs use these credentials; no agent can."
      actions={
        <DialogButton label="Add git host" tone="primary" icon={Plus}>
          <GitHostForm />
        </DialogButton>
      }
    >
      <Table
        label="Git hosts"
        rows={items}
        fold={10}
        empty="No git hosts yet. Add the one that holds your fork, so that Graft can push to it."
        columns={{
          Address: ({ baseUrl }) => <span className="font-medium">{baseUrl}</span>,
          Forge: ({ forge }) => forges[forge],
          Added: ({ createdAt }) => <Time at={createdAt} />,
        }}
        actions={(host) => (
          <>
            <DialogButton label="Replace token" small>
              <GitHostForm host={host} />
            </DialogButton>
            <Confirm
              intent="remove"
              values={{ id: host.id }}
              label="Remove"
              title={`Remove ${hostOf(host.baseUrl)}?`}
              small
            >
              Its token is deleted. Copies on this host stay where they are until you add it again.
            </Confirm>
          </>
        )}
      />
    </Section>
  );
}
