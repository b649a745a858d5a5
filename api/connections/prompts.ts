import type { ActionPrompt } from '../../proto/actions.ts';
import type { ConnectionFields } from '../../proto/connections.ts';
import { CALLBACK_PATH } from '../../proto/consents.ts';
import { allowOrDeny } from '../actions/kind.ts';
import { environment } from '../platform/environment.ts';
import type { Connection, ConnectionSettings } from './entities.ts';
import { isOauth, secretHostsOf } from './settings.ts';

function schemeInWords({ scheme, headerName, queryName }: ConnectionSettings): string {
  const words = {
    none: 'None',
    bearer: 'Bearer token',
    header: `Key in the ${headerName} header`,
    query: `Key in the ${queryName} query parameter`,
    basic: 'User name and password',
    oauth_client: 'OAuth client credentials',
    oauth_code: 'OAuth sign-in',
  };
  return words[scheme];
}

export function factsOf(settings: ConnectionSettings): ActionPrompt['facts'] {
  const signsIn = settings.scheme === 'oauth_code';
  const facts = {
    Address: settings.baseUrl,
    Authentication: schemeInWords(settings),
    [settings.scheme === 'none' ? 'Hosts' : 'Hosts that receive the secret']: secretHostsOf(settings).join(', '),
    'Sign-in page': signsIn ? settings.authorizeUrl : undefined,
    'Redirect address to register': signsIn ? environment.GRAFT_URL + CALLBACK_PATH : undefined,
    Scopes: settings.scopes,
    Spec: settings.specUrl,
    Docs: settings.docsUrl,
    Headers: Object.entries(settings.headers ?? {})
      .map(([name, value]) => `${name}: ${value}`)
      .join('\n'),
  };
  return Object.entries(facts).flatMap(([label, value]) => (value ? { label, value } : []));
}

function credentialFields(settings: ConnectionSettings): ActionPrompt['fields'] {
  const { scheme, username, clientId } = settings;
  if (scheme === 'none') return [];
  const secret = {
    name: 'secret',
    label: 'Secret',
    type: 'secret',
    hint: 'Stored encrypted. No agent can read it.',
  } as const;
  if (isOauth(settings)) {
    const hint =
      scheme === 'oauth_code' ? 'Leave it empty if the client has none, or to keep the stored one.' : secret.hint;
    return [
      { name: 'clientId', label: 'Client id', type: 'text', value: clientId },
      { ...secret, label: 'Client secret', hint },
    ];
  }
  return scheme === 'basic'
    ? [{ name: 'username', label: 'User name', type: 'text', value: username }, secret]
    : [secret];
}

export function proposalPrompt({ vendor, ...settings }: ConnectionFields, privateHosts: string[]): ActionPrompt {
  const hosts = privateHosts.join(', ');
  const allowHost = {
    ...({ name: 'allowHost', type: 'checkbox', adminOnly: true } as const),
    label: `Allow ${hosts}`,
    hint: 'This is a private or plain http address. Once allowed, everyone on this Graft can connect to it.',
  };
  return {
    title: `Connect ${vendor}`,
    allows: "The connection joins your account and this agent's scope. Building tools and every write still ask you.",
    facts: [...factsOf(settings), ...(hosts ? [{ label: 'Needs an admin to allow', value: hosts }] : [])],
    fields: [...credentialFields(settings), ...(hosts ? [allowHost] : [])],
    choices: allowOrDeny('Connect'),
  };
}

export const sharePrompt = ({ vendor, settings }: Connection): ActionPrompt => ({
  title: `Use your ${vendor} connection`,
  allows: "The connection joins this agent's scope, so it can run that connection's read tools. Writes still ask you.",
  facts: factsOf(settings),
  fields: [],
  choices: allowOrDeny('Allow'),
});

export function credentialPrompt({ vendor, settings }: Connection): ActionPrompt {
  const signsIn = settings.scheme === 'oauth_code';
  return {
    title: signsIn ? `Sign in to ${vendor}` : `Enter a new secret for ${vendor}`,
    allows: `It replaces the stored ${signsIn ? 'sign-in' : 'secret'}, for every agent that uses this connection.`,
    facts: factsOf(settings),
    fields: credentialFields(settings),
    choices: allowOrDeny(signsIn ? `Continue to ${vendor}` : 'Save secret'),
  };
}
