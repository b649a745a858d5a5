import { useState } from 'react';
import { useLoaderData } from 'react-router';
import { getModel, type ModelChoice, removeModel, setModel } from '../../../proto/models.ts';
import { intents, load } from '../../door/graft.server.ts';
import { Input, Pair, SecretInput, Select } from '../../ui/fields.tsx';
import { ActionButton, Actions, Form, Submit } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Card, Section } from '../../ui/page.tsx';
import { hostOf } from '../../ui/words.ts';
import { allowTickedHost } from '../allow-host.server.ts';
import { AllowHost } from '../allow-host.tsx';

export { clientAction } from '../../door/outcome.ts';

export const loader = load(({ graft }) => graft.call(getModel, {}));

export const action = intents({
  async set({ graft, form }) {
    await allowTickedHost(graft, form);
    await graft.call(setModel, {
      provider: form.text('provider'),
      model: form.optional('model'),
      baseUrl: form.optional('baseUrl'),
      key: form.optional('key'),
    });
    return 'The key works, and is saved.';
  },
  async remove({ graft }) {
    await graft.call(removeModel, {});
    return 'Key removed.';
  },
});

type Provider = ModelChoice['provider'];

const providers: Record<Provider, string> = {
  anthropic: 'Anthropic',
  openai: 'OpenAI',
  compatible: 'OpenAI-compatible',
};

export default function Model() {
  const { own, operator } = useLoaderData<typeof loader>();
  const [provider, setProvider] = useState<Provider>('anthropic');
  const compatible = provider === 'compatible';
  return (
    <Section
      title="Model key"
      lead="A model writes tools from prose docs and resolves conflicts. Without one, your agents do that work."
      actions={own && <ActionButton intent="remove">Remove key</ActionButton>}
    >
      {own && (
        <Notice tone="good">
          Graft uses {own.model} at {hostOf(own.baseUrl)}, on your own key.
        </Notice>
      )}
      {!own && operator && (
        <Notice tone="info">Graft uses {operator.model} on the operator's key, as far as your plan allows.</Notice>
      )}
      <Card>
        <Form intent="set" reset onDone={() => setProvider('anthropic')}>
          <Pair>
            <Select
              name="provider"
              label="Provider"
              options={providers}
              onChange={({ target }) => setProvider(target.value as Provider)}
            />
            <SecretInput name="key" label="API key" optional={compatible} hint="Stored encrypted, and never shown." />
            <Input name="model" label="Model" optional={!compatible} placeholder={compatible ? '' : 'A current one'} />
            <Input
              name="baseUrl"
              label="Base URL"
              optional={!compatible}
              placeholder={compatible ? 'https://llm.example.com/v1' : "The provider's own"}
            />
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
