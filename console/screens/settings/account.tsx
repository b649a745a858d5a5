import Bowser from 'bowser';
import { useLoaderData } from 'react-router';
import { changePassword, endSession, listSessions } from '../../../proto/persons.ts';
import { intents, load } from '../../door/graft.server.ts';
import { Input, Pair } from '../../ui/fields.tsx';
import { ActionButton, Actions, Form, Submit } from '../../ui/form.tsx';
import { Badge } from '../../ui/notice.tsx';
import { Card, Section } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { NewPassword } from '../account/new-password.tsx';
import { useSession } from '../session.ts';

export { clientAction } from '../../door/outcome.ts';

function nameOf(userAgent: string): string {
  const { browser, os } = Bowser.parse(userAgent || 'Unknown');
  return browser.name && os.name ? `${browser.name} on ${os.name}` : userAgent;
}

export const loader = load(async ({ graft }) => {
  const { items } = await graft.call(listSessions, {});
  return { items: items.map((session) => ({ ...session, browser: nameOf(session.browser) })) };
});

export const action = intents({
  async password({ graft, form }) {
    await graft.call(changePassword, { current: form.text('current'), password: form.text('password') });
    return 'Password changed.';
  },
  async end({ graft, form }) {
    await graft.call(endSession, { id: form.text('id') });
    return 'That browser is signed out.';
  },
});

export default function Account() {
  const { items } = useLoaderData<typeof loader>();
  const { person } = useSession();
  return (
    <>
      <Section title="Password" lead={`For ${person.email}. Changing it signs your other browsers out.`}>
        <Card>
          <Form intent="password" reset>
            <input hidden readOnly autoComplete="username" value={person.email} />
            <Pair>
              <Input name="current" label="Current password" type="password" autoComplete="current-password" />
              <NewPassword label="New password" />
            </Pair>
            <Actions>
              <Submit>Change password</Submit>
            </Actions>
          </Form>
        </Card>
      </Section>
      <Section title="Sessions" lead="Where you are signed in.">
        <Table
          label="Sessions"
          rows={items}
          fold={10}
          columns={{ Browser: ({ browser }) => browser, 'Signed in': ({ createdAt }) => <Time at={createdAt} /> }}
          actions={({ id, current }) =>
            current ? (
              <Badge tone="good">This browser</Badge>
            ) : (
              <ActionButton intent="end" values={{ id }} small>
                End session
              </ActionButton>
            )
          }
        />
      </Section>
    </>
  );
}
