import { createTwoFilesPatch, OMIT_HEADERS } from 'diff';
import { Link, useLoaderData } from 'react-router';
import { type Author, getTool, setPromoted, updateTool } from '../../../proto/toolbox.ts';
import { intents, load } from '../../door/graft.server.ts';
import { Code, Difference } from '../../ui/code.tsx';
import { DialogButton } from '../../ui/dialog.tsx';
import { ActionButton } from '../../ui/form.tsx';
import { Badge, Notice } from '../../ui/notice.tsx';
import { Card, Facts, Page, Section } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { EffectBadge, ProofBadge } from '../badges.tsx';
import { Picker } from '../picker.tsx';

export { clientAction } from '../../door/outcome.ts';

// Past this many changed lines a difference is slow to find and no easier to read than the source.
const maxEditLength = 1000;

export const loader = load(async ({ graft, params: { id }, query }) => {
  const { versions, ...tool } = await graft.call(getTool, { id });
  const at = versions.findIndex(({ version }) => version === Number(query.version ?? tool.version));
  const [shown, previous] = versions.slice(Math.max(at, 0));
  const options = { maxEditLength, headerOptions: OMIT_HEADERS };
  const patch =
    shown && previous && createTwoFilesPatch('', '', `${previous.source}\n`, `${shown.source}\n`, '', '', options);
  return {
    tool,
    shown,
    difference: previous && patch?.trim() ? { from: previous.version, text: patch.trimEnd() } : undefined,
    versions: versions.map(({ source: _, ...version }) => version),
  };
});

export const action = intents({
  async promote({ graft, form, params }) {
    await graft.call(setPromoted, { id: form.text('choice'), toolId: params.id, promoted: true });
    return "It is in that agent's tool list now.";
  },
  async retire({ graft, params: { id } }) {
    await graft.call(updateTool, { id, retired: true });
    return 'Tool retired.';
  },
  async restore({ graft, params: { id } }) {
    await graft.call(updateTool, { id, retired: false });
    return 'The tool is back in your toolbox.';
  },
  async roll({ graft, form, params: { id } }) {
    const { version } = await graft.call(updateTool, { id, version: form.text('version') });
    return `Agents now get version ${version}.`;
  },
});

const authors: Record<Author, string> = { compiler: 'The compiler', model: "Graft's model", agent: 'An agent' };

export default function Tool() {
  const { tool, shown, difference, versions } = useLoaderData<typeof loader>();
  return (
    <Page
      title={tool.tool}
      back={{ to: `/connections/${tool.connectionId}`, label: tool.vendor }}
      badge={<EffectBadge of={tool.effect} />}
      actions={
        <>
          {!tool.retiredAt && (
            <DialogButton label="Promote" title={`Promote ${tool.tool}`}>
              <Picker
                from={['holders', tool.connectionId]}
                intent="promote"
                submit="Promote"
                label="Agent"
                hint={`Those with ${tool.vendor} in their scope.`}
                empty={`No agent has ${tool.vendor} in its scope. Add one on the connection's page.`}
              />
            </DialogButton>
          )}
          <ActionButton intent={tool.retiredAt ? 'restore' : 'retire'} tone={tool.retiredAt ? 'plain' : 'danger'}>
            {tool.retiredAt ? 'Bring back' : 'Retire tool'}
          </ActionButton>
        </>
      }
    >
      {tool.retiredAt && <Notice tone="neutral">This tool is retired: no agent can list or run it.</Notice>}
      {tool.problem && <Notice tone="warn">This tool failed. {tool.problem}</Notice>}
      <Card>
        <Facts
          of={[
            ['Description', tool.description],
            ['Operation', tool.operation && <code>{tool.operation}</code>],
            ['Author', authors[tool.author]],
            ['Proof', <ProofBadge key="proof" of={tool.proof} />],
          ]}
        />
      </Card>
      <Section title="Versions" lead="Every version is kept. Agents get the current one.">
        <Table
          label="Versions"
          rows={versions}
          fold={6}
          wrap={['Why']}
          columns={{
            Version: ({ version }) => (
              <span className="whitespace-nowrap">
                <Link to={`?version=${version}`} preventScrollReset className="row-link mr-2">
                  Version {version}
                </Link>
                {version === tool.version && <Badge tone="good">Current</Badge>}
              </span>
            ),
            Why: ({ reason }) => reason,
            Author: ({ author }) => authors[author],
            Proof: ({ proof }) => <ProofBadge of={proof} />,
            Made: ({ createdAt }) => <Time at={createdAt} />,
          }}
          actions={({ version }) =>
            version !== tool.version && (
              <ActionButton intent="roll" values={{ version }} small>
                {version < tool.version ? 'Roll back' : 'Roll forward'}
              </ActionButton>
            )
          }
        />
      </Section>
      {shown && (
        <Section title={`Source of version ${shown.version}`}>
          {difference && <Difference label={`Difference from version ${difference.from}`} text={difference.text} />}
          <Code label="Source" text={shown.source} />
        </Section>
      )}
    </Page>
  );
}
