import { useLoaderData } from 'react-router';
import { getWebhook, removeWebhook, setWebhook, type WebhookFormat } from '../../../proto/actions.ts';
import { intents, load } from '../../door/graft.server.ts';
import { Input, Pair, Select } from '../../ui/fields.tsx';
import { ActionButton, Actions, Form, Submit } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Card, Section } from '../../ui/page.tsx';
import { allowTickedHost } from '../allow-host.server.ts';
import { AllowHost } from '../allow-host.tsx';

export { clientAction } from '../../door/outcome.ts';

export const loader = load(({ graft }) => graft.call(getWebhook, {}));

export const action = intents({
  async set({ graft, form }) {
    await allowTickedHost(graft, form);
    await graft.call(setWebhook, { url: form.text('url'), format: form.text('format') });
    return 'The test message was delivered, and the webhook is on.';
  },
  async remove({ graft }) {
    await graft.call(removeWebhook, {});
    return 'Webhook removed.';
  },
});

const formats: Record<WebhookFormat, string> = { slack: 'Slack', ntfy: 'ntfy', json: 'Plain JSON' };

export default function Webhook() {
  const { webhook } = useLoaderData<typeof loader>();
  return (
    <Section
      title="Webhook"
      lead="Get a message, with a link, whenever something waits for you."
      actions={webhook && <ActionButton intent="remove">Remove webhook</ActionButton>}
    >
      {webhook && (
        <Notice tone="good">
          Messages go to {webhook.host}, as {formats[webhook.format]}.
        </Notice>
      )}
      <Card>
        <Form intent="set" reset>
          <Pair>
            <Input
              name="url"
              label="Webhook URL"
              inputMode="url"
              placeholder="https://hooks.slack.com/services/…"
              hint="Kept as a secret: only its host is shown again."
            />
            <Select name="format" label="Format" options={formats} defaultValue={webhook?.format} />
          </Pair>
          <AllowHost />
          <Actions>
            <Submit>Test and save</Submit>
          </Actions>
        </Form>
      </Card>
    </Section>
  );
}
