import type { ActionPrompt } from '../../proto/actions.ts';
import type { ConnectionFields } from '../../proto/connections.ts';
import { allowOrDeny } from '../actions/kind.ts';
import type { Connection, ConnectionSettings } from './entities.ts';
import { hostsOf } from './settings.ts';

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
  const facts = {
    Address: settings.baseUrl,
    Authentication: schemeInWords(settings),
    [settings.scheme === 'none' ? 'Hosts' : 'Hosts that receive the secret']: hostsOf(settings).join(', '),
    Spec: settings.specUrl,
    Docs: settings.docsUrl,
    Headers: Object.entries(settings.headers ?? {})
      .map(([name, value]) => `${name}: ${value}`)
      .join('\n'),
  };
  return Object.entries(facts).flatMap(([label, value]) => (value ? { label, value } : []));
}

function credentialFields({ scheme, username }: ConnectionSettings): ActionPrompt['fields'] {
  if (scheme === 'none') return [];
  const secret = {
    name: 'secret',
    label: 'Secret',
    type: 'secret',
    hint: 'Stored encrypted. No agent can read it.',
  } as const;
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

export const credentialPrompt = ({ vendor, settings }: Connection): ActionPrompt => ({
  title: `Enter a new secret for ${vendor}`,
  allows: 'It replaces the stored secret, for every agent that uses this connection.',
  facts: factsOf(settings),
  fields: credentialFields(settings),
  choices: allowOrDeny('Save secret'),
});
