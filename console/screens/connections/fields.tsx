import { type ReactNode, useState } from 'react';
import type { ConnectionView, ConnectionFields as Fields, Scheme } from '../../../proto/connections.ts';
import { CALLBACK_PATH } from '../../../proto/consents.ts';
import type { Submission } from '../../door/submission.server.ts';
import { Disclosure, Input, Pair, SecretInput, Select, TextArea } from '../../ui/fields.tsx';
import { hostOf } from '../../ui/words.ts';
import { AllowHost } from '../allow-host.tsx';
import { useSession } from '../session.ts';

export const schemes: Record<Scheme, string> = {
  bearer: 'Bearer token',
  header: 'Key in a header',
  query: 'Key in the query',
  basic: 'Username and password',
  oauth_client: 'OAuth, client credentials',
  oauth_code: 'OAuth, with sign-in',
  none: 'No secret',
};

const optionalFields = [
  'secret',
  'username',
  'headerName',
  'queryName',
  'clientId',
  'tokenUrl',
  'authorizeUrl',
  'specUrl',
  'docsUrl',
] as const;

export const connectionIn = (form: Submission) => ({
  ...Object.fromEntries(optionalFields.map((name) => [name, form.optional(name)])),
  // Sent even when blank, so that they can be cleared.
  prefix: form.list('prefix')[0],
  scopes: form.list('scopes')[0],
  baseUrl: form.text('baseUrl'),
  scheme: form.text('scheme'),
  hosts: form.words('hosts'),
  headers: form.pairs('headers', ':'),
  allowHost: form.checked('allowHost'),
});

export const needsSecret = ({ scheme, hasSecret }: ConnectionView) =>
  !hasSecret && scheme !== 'none' && scheme !== 'oauth_code';

export const headerLines = (headers: Fields['headers'] = {}) =>
  Object.entries(headers)
    .map(([name, value]) => `${name}: ${value}`)
    .join('\n');

/** Takes a connection as it is stored, or as far as it has been typed. */
export function SecretHosts({
  scheme,
  baseUrl,
  tokenUrl,
  hosts: more = [],
}: Pick<Fields, 'scheme' | 'baseUrl' | 'tokenUrl' | 'hosts'>) {
  const named = [baseUrl, ...more, scheme.startsWith('oauth') ? tokenUrl : ''].join(' ').match(/[^\s,]+/g) ?? [];
  const hosts = [...new Set(named.map((each) => hostOf(each.includes('://') ? each : `https://${each}`)))];
  return hosts.length > 0 ? (
    <>
      Stored encrypted, and sent only to <strong className="font-medium text-ink">{hosts.join(', ')}</strong>.
    </>
  ) : (
    'Stored encrypted. No agent or model ever sees it.'
  );
}

interface Props {
  start: Partial<Fields>;
  /** Where to get a secret. */
  keyHint?: ReactNode;
  /** A secret is stored already, and stays if none is entered. */
  hasSecret?: boolean;
}

export function ConnectionFields({ start, keyHint, hasSecret }: Props) {
  const { url } = useSession();
  const [scheme, setScheme] = useState(start.scheme ?? 'bearer');
  const [addresses, setAddresses] = useState({
    baseUrl: start.baseUrl ?? '',
    tokenUrl: start.tokenUrl ?? '',
    hosts: start.hosts?.join(', ') ?? '',
  });
  const address = (name: keyof typeof addresses) => ({
    name,
    defaultValue: addresses[name],
    onChange: ({ target }: { target: { value: string } }) => setAddresses({ ...addresses, [name]: target.value }),
  });
  const setting = (name: Exclude<keyof Fields, 'hosts' | 'headers'>) => ({ name, defaultValue: start[name] });
  const oauth = scheme.startsWith('oauth');

  return (
    <>
      <Input {...address('baseUrl')} label="Base URL" inputMode="url" placeholder="https://api.example.com" />
      <Select
        name="scheme"
        label="Auth scheme"
        options={schemes}
        value={scheme}
        onChange={({ target }) => setScheme(target.value as Scheme)}
      />
      {scheme === 'header' && (
        <Pair>
          <Input {...setting('headerName')} label="Header name" placeholder="X-API-Key" />
          <Input {...setting('prefix')} label="Prefix" optional hint="A word before the key, such as Token." />
        </Pair>
      )}
      {scheme === 'query' && <Input {...setting('queryName')} label="Parameter name" placeholder="api_key" />}
      {scheme === 'basic' && <Input {...setting('username')} label="Username" optional />}
      {scheme === 'oauth_code' && (
        <Input
          {...setting('authorizeUrl')}
          label="Authorization URL"
          inputMode="url"
          hint={`Register ${url}${CALLBACK_PATH} with the vendor as the redirect address.`}
        />
      )}
      {oauth && (
        <>
          <Input {...address('tokenUrl')} label="Token URL" inputMode="url" />
          <Pair>
            <Input {...setting('clientId')} label="Client id" />
            <Input {...setting('scopes')} label="Scopes" optional />
          </Pair>
        </>
      )}
      {scheme !== 'none' && (
        <SecretInput
          name="secret"
          label={oauth ? 'Client secret' : 'Secret'}
          optional={hasSecret || scheme === 'oauth_code'}
          placeholder={hasSecret ? 'Unchanged' : undefined}
          hint={
            <>
              {keyHint} <SecretHosts {...addresses} scheme={scheme} hosts={[addresses.hosts]} />
              {hasSecret && ' Enter it again if you change the hosts or the scheme.'}
            </>
          }
        />
      )}
      <Disclosure label="Spec, docs, hosts and headers">
        <Input
          {...setting('specUrl')}
          label="Spec URL"
          optional
          hint="OpenAPI or a GraphQL endpoint. Without one, Graft looks in the usual places."
        />
        <Input {...setting('docsUrl')} label="Docs URL" optional hint="For an API that has only prose docs." />
        <Input {...address('hosts')} label="More hosts" optional hint="Others that may be called with the secret." />
        <TextArea
          name="headers"
          label="Constant headers"
          optional
          rows={2}
          defaultValue={headerLines(start.headers)}
          placeholder="Api-Version: 2"
          hint="One on each line. Agents can see these, so put no secret here."
        />
      </Disclosure>
      <AllowHost />
    </>
  );
}
