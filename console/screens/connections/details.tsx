import { Activity } from 'lucide-react';
import type { ConnectionView } from '../../../proto/connections.ts';
import { Actions, Form, Submit, useOutcome } from '../../ui/form.tsx';
import { Badge, Notice } from '../../ui/notice.tsx';
import { Card, Facts, Outside } from '../../ui/page.tsx';
import { headerLines, needsSecret, schemes } from './fields.tsx';

function TestResult() {
  const result = useOutcome<{ ok: boolean; message: string }>()?.result;
  return (
    result && (
      <Notice tone={result.ok ? 'good' : 'bad'} role="status">
        {result.message}
      </Notice>
    )
  );
}

export function Details({ connection }: { connection: ConnectionView }) {
  const { scheme, hosts, headers, spec, docsUrl, hasSecret, needsConsent } = connection;
  const signsIn = scheme === 'oauth_code';
  const constants = headerLines(headers);
  return (
    <Card>
      <Facts
        of={[
          ['Auth scheme', schemes[scheme]],
          [
            'Secret',
            hasSecret ? 'Stored, encrypted' : needsSecret(connection) && <Badge tone="warn">Not entered</Badge>,
          ],
          ['Sign-in', signsIn && (needsConsent ? <Badge tone="warn">Needed</Badge> : 'Signed in')],
          ['Token URL', scheme.startsWith('oauth') && connection.tokenUrl],
          ['Hosts', hosts.join(', ')],
          ['Headers', constants && <code>{constants}</code>],
          ['Spec', spec.url && <Outside href={spec.url} />],
          ['Docs', docsUrl && <Outside href={docsUrl} />],
          ['Id', <code key="id">{connection.id}</code>],
        ]}
      />
      <Form intent="test">
        <TestResult />
        <Actions>
          <Submit tone="plain" icon={Activity}>
            Test connection
          </Submit>
        </Actions>
      </Form>
    </Card>
  );
}
