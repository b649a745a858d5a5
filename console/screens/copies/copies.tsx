import { GitFork, Plus } from 'lucide-react';
import { Link, redirect, useLoaderData } from 'react-router';
import { createCopy, listCopies } from '../../../proto/copies.ts';
import { intents, load } from '../../door/graft.server.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import { Disclosure, Input } from '../../ui/fields.tsx';
import { useLive } from '../../ui/live.ts';
import { Badge } from '../../ui/notice.tsx';
import { Empty, Page } from '../../ui/page.tsx';
import { SearchBox } from '../../ui/search.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { allowTickedHost } from '../allow-host.server.ts';
import { AllowHost } from '../allow-host.tsx';
import { FollowingFields, settingsIn, TestFields } from './fields.tsx';
import { SyncBadge, short } from './standing.tsx';

export { clientAction } from '../../door/outcome.ts';

export const loader = load(async ({ graft, query: { page, query } }) => ({
  ...(await graft.call(listCopies, { page, query })),
  searching: !!query,
}));

export const action = intents({
  async create({ graft, form }) {
    await allowTickedHost(graft, form);
    const repository = { repo: form.text('repo'), branch: form.optional('branch') };
    const tracked = await graft.call(createCopy, { ...repository, ...settingsIn(form) });
    return redirect('actionId' in tracked ? `/actions/${tracked.actionId}` : `/copies/${tracked.copyId}`);
  },
});

function AddCopy() {
  return (
    <DialogButton label="Add copy" tone="primary" icon={Plus}>
      <DialogForm intent="create" submit="Track copy">
        <Input
          name="repo"
          label="Repository"
          placeholder="https://github.com/you/your-fork"
          hint="Graft finds the fork's upstream, release and tests, and asks for a token if it needs one."
        />
        <Input name="branch" label="Branch" optional placeholder="The default branch" />
        <Disclosure label="Upstream and releases">
          <FollowingFields />
        </Disclosure>
        <Disclosure label="Tests and conflicts">
          <TestFields />
        </Disclosure>
        <AllowHost />
      </DialogForm>
    </DialogButton>
  );
}

export default function Copies() {
  const { copies, total, searching } = useLoaderData<typeof loader>();
  useLive(copies.some(({ lastSync }) => lastSync?.state === 'running') ? 2 : 10);
  return (
    <Page title="Copies" lead="Forks whose changes Graft carries onto each upstream release." actions={<AddCopy />}>
      {total === 0 && !searching ? (
        <Empty icon={GitFork} title="No copies yet">
          Add a fork. When upstream releases, Graft carries your changes over, runs your tests and opens a pull request.
        </Empty>
      ) : (
        <div className="grid grid-cols-1 gap-3">
          <SearchBox label="Search copies" among={total} />
          <Table
            empty="No copy has that in its name."
            label="Copies"
            rows={copies}
            total={total}
            columns={{
              Copy: ({ id, name, branch, summary }) => (
                <>
                  <Link to={`/copies/${id}`} className="row-link mr-2">
                    {name}
                  </Link>
                  <code className="text-muted">{branch}</code>
                  <p className="line-clamp-2 text-xs text-muted">{summary}</p>
                </>
              ),
              Release: ({ release }) => release && <code>{short(release)}</code>,
              State: ({ paused, lastSync }) =>
                paused ? <Badge>Paused</Badge> : lastSync && <SyncBadge {...lastSync} />,
              'Last sync': ({ lastSync }) => <Time at={lastSync?.createdAt} />,
            }}
          />
        </div>
      )}
    </Page>
  );
}
