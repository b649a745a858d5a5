import { useState } from 'react';
import type { Output } from '../../../proto/capability.ts';
import type { CopyView, createCopyWebhook } from '../../../proto/copies.ts';
import { Code } from '../../ui/code.tsx';
import { Confirm, DialogButton, DialogForm } from '../../ui/dialog.tsx';
import { Actions, Form, Submit } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Card, Ending, Section } from '../../ui/page.tsx';
import { AllowHost } from '../allow-host.tsx';
import { FollowingFields, TestFields } from './fields.tsx';

type Webhook = Output<typeof createCopyWebhook>;

function NewWebhook() {
  const [made, setMade] = useState<Webhook>();
  return made ? (
    <div className="grid grid-cols-1 gap-3">
      <Notice tone="warn" role="status">
        The secret is shown once. Add a webhook with these two on the fork or its upstream, for pushes, releases and
        pull requests.
      </Notice>
      <Code label="Payload URL" text={made.url} />
      <Code label="Secret" text={made.secret} />
    </div>
  ) : (
    <DialogForm<Webhook> intent="webhook" submit="Make secret" onDone={setMade}>
      <p className="text-muted">This makes a new secret. A webhook that has the previous one stops working.</p>
    </DialogForm>
  );
}

export function CopySettings({ copy }: { copy: CopyView }) {
  return (
    <>
      <Section title="Settings" lead="Only you can change these; no agent can.">
        <Card>
          <Form intent="settings">
            <FollowingFields key={`${copy.upstream} ${copy.tagPattern}`} copy={copy} />
            <TestFields key={copy.testEnv.join()} copy={copy} />
            <AllowHost />
            <Actions>
              <Submit tone="plain">Save settings</Submit>
            </Actions>
          </Form>
        </Card>
      </Section>
      <Card>
        <Section
          title="Webhook"
          lead="Graft looks for releases and merges on a schedule. With a webhook it hears of them at once."
          actions={
            <DialogButton label="Set up a webhook">
              <NewWebhook />
            </DialogButton>
          }
        />
      </Card>
      <Ending
        title="Remove"
        lead="Stops tracking this copy. Its repository is left as it is."
        actions={
          <Confirm intent="remove" label="Remove copy" title={`Remove ${copy.name}?`}>
            Graft forgets its syncs and resolutions. Branches and pull requests stay where they are.
          </Confirm>
        }
      />
    </>
  );
}
