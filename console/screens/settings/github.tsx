import { ExternalLink } from 'lucide-react';
import { type ClientLoaderFunctionArgs, redirectDocument, useLoaderData } from 'react-router';
import type { Output } from '../../../proto/capability.ts';
import {
  disconnectGithubUser,
  draftGithubApp,
  getGithubApp,
  githubPaths,
  removeGithubApp,
} from '../../../proto/github-app.ts';
import { intents, load } from '../../door/graft.server.ts';
import { ButtonLink } from '../../ui/button.tsx';
import { Confirm } from '../../ui/dialog.tsx';
import { Input, Pair } from '../../ui/fields.tsx';
import { ActionButton, Actions, Form, Submit } from '../../ui/form.tsx';
import { Card, Facts, Nothing, Outside, Section } from '../../ui/page.tsx';
import { AllowHost } from '../allow-host.tsx';
import { useSession } from '../session.ts';

export { clientAction } from '../../door/outcome.ts';

export const loader = load(async ({ graft, door }) => {
  const found = await graft.call(getGithubApp, {});
  if (!found.app) door.letFormsLeave();
  return found;
});

/** A security policy comes with a whole page, so this one is loaded whole. */
export const clientLoader = ({ serverLoader }: ClientLoaderFunctionArgs) =>
  location.pathname === githubPaths.settings ? serverLoader() : redirectDocument(githubPaths.settings);

export const action = intents({
  draft: ({ graft, form }) =>
    graft.call(draftGithubApp, {
      baseUrl: form.optional('baseUrl'),
      organization: form.optional('organization'),
      allowHost: form.checked('allowHost'),
    }),
  async disconnect({ graft }) {
    await graft.call(disconnectGithubUser, {});
    return 'Your syncs no longer use the app.';
  },
  async remove({ graft }) {
    await graft.call(removeGithubApp, {});
    return redirectDocument(githubPaths.settings);
  },
});

/** GitHub takes a manifest only as a form that the browser itself posts. */
function postToGithub({ url, manifest }: Output<typeof draftGithubApp>) {
  const form = Object.assign(document.createElement('form'), { method: 'post', action: url, hidden: true });
  form.append(Object.assign(document.createElement('input'), { name: 'manifest', value: manifest }));
  document.body.appendChild(form).submit();
}

function CreateApp() {
  return (
    <Card>
      <Form intent="draft" onDone={postToGithub}>
        <Pair>
          <Input name="baseUrl" label="GitHub's address" inputMode="url" defaultValue="https://github.com" />
          <Input name="organization" label="Organization" optional hint="To own the app, in place of your account." />
        </Pair>
        <AllowHost />
        <Actions>
          <Submit icon={ExternalLink}>Create the app on GitHub</Submit>
        </Actions>
      </Form>
    </Card>
  );
}

export default function Github() {
  const { app, user } = useLoaderData<typeof loader>();
  const { admin } = useSession().person;
  return (
    <>
      <Section
        title="GitHub app"
        lead="With the app, nobody pastes a token: each sync gets one for its own repository, good for an hour."
        actions={
          app &&
          admin && (
            <Confirm intent="remove" label="Remove app" title={`Remove ${app.name}?`}>
              Graft deletes its keys, and copies that have no token stay where they are. Delete the app on GitHub too.
            </Confirm>
          )
        }
      >
        {app ? (
          <Card>
            <Facts
              of={[
                [
                  'Name',
                  <Outside key="name" href={app.url}>
                    {app.name}
                  </Outside>,
                ],
                ['Webhook', app.webhook ? 'On' : 'None. Graft looks for releases and merges on its schedule.'],
              ]}
            />
          </Card>
        ) : admin ? (
          <CreateApp />
        ) : (
          <Nothing>This Graft has no app yet. Ask an admin to create it here, or add a token under Git hosts.</Nothing>
        )}
      </Section>
      {app && (
        <Section title="Your account" lead="Your syncs use the app only on repositories that this account can push to.">
          <Card>
            <Facts
              of={[
                ['Connected as', user?.login ?? 'Nobody yet'],
                ['Installed on', user && (user.accounts.join(', ') || 'Nothing yet')],
              ]}
            />
            <div className="flex flex-wrap gap-2">
              <ButtonLink
                to={user ? app.installUrl : githubPaths.connect}
                reloadDocument
                tone="primary"
                icon={ExternalLink}
              >
                {user ? 'Choose repositories' : 'Connect GitHub'}
              </ButtonLink>
              {user && <ActionButton intent="disconnect">Disconnect</ActionButton>}
            </div>
          </Card>
        </Section>
      )}
    </>
  );
}
