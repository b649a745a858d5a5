import { useLoaderData } from 'react-router';
import { allowHost, getSettings, updateSettings } from '../../../proto/persons.ts';
import { intents, load } from '../../door/graft.server.ts';
import { Input, TextArea } from '../../ui/fields.tsx';
import { ActionButton, Actions, Form, Submit } from '../../ui/form.tsx';
import { Card, Section } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';

export { clientAction } from '../../door/outcome.ts';

export const loader = load(({ graft }) => graft.call(getSettings, {}));

export const action = intents({
  async allow({ graft, form }) {
    await graft.call(allowHost, { host: form.text('host') });
    return 'Host allowed.';
  },
  async remove({ graft, form }) {
    const { allowedHosts } = await graft.call(getSettings, {});
    await graft.call(updateSettings, { allowedHosts: allowedHosts.filter((host) => host !== form.text('host')) });
    return 'Host no longer allowed.';
  },
  async ca({ graft, form }) {
    await graft.call(updateSettings, { ca: form.text('ca') });
    return 'Certificates saved.';
  },
});

export default function Network() {
  const { allowedHosts, operatorHosts, ca } = useLoaderData<typeof loader>();
  const hosts = [...new Set([...operatorHosts, ...allowedHosts])].map((id) => ({ id }));
  return (
    <>
      <Section
        title="Allowed hosts"
        lead="Graft refuses private and loopback addresses, and plain http, except for these. They hold for everyone."
      >
        <Table
          label="Allowed hosts"
          rows={hosts}
          fold={10}
          empty="No private host is allowed."
          columns={{ Host: ({ id }) => <code>{id}</code> }}
          actions={({ id }) =>
            operatorHosts.includes(id) ? (
              <code className="whitespace-nowrap text-muted">GRAFT_ALLOW_HOSTS</code>
            ) : (
              <ActionButton intent="remove" values={{ host: id }} small>
                Remove
              </ActionButton>
            )
          }
        />
        <Card>
          <Form intent="allow" reset>
            <Input
              name="host"
              label="Host"
              placeholder="gitea.internal or localhost:8080"
              hint="A loopback address needs its port."
            />
            <Actions>
              <Submit>Allow host</Submit>
            </Actions>
          </Form>
        </Card>
      </Section>
      <Section title="Private CA" lead="For hosts whose certificate your own authority signed.">
        <Card>
          <Form intent="ca">
            <TextArea
              name="ca"
              label="Certificates (PEM)"
              optional
              rows={5}
              defaultValue={ca}
              placeholder="-----BEGIN CERTIFICATE-----"
            />
            <Actions>
              <Submit tone="plain">Save certificates</Submit>
            </Actions>
          </Form>
        </Card>
      </Section>
    </>
  );
}
