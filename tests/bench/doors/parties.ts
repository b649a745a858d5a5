import { randomBytes } from 'node:crypto';
import { adminOf, allow, newPerson } from '../../support/callers.ts';
import { startGithub } from '../../support/github.ts';
import { startModel } from '../../support/model.ts';
import { browserOf, newClient } from '../../support/oauth.ts';
import { CLIENT, startOauthVendor } from '../../support/oauth-vendor.ts';

/** As `changes`, for the calls that need an outside party: a model, an OAuth client, a vendor's OAuth or GitHub. */
export async function startParties(graft, { person }) {
  const [model, vendor, github, admin] = await Promise.all([
    startModel(() => ''),
    startOauthVendor(`${graft.url}/connections/callback`),
    startGithub(['retry']),
    adminOf(graft),
  ]);
  for (const url of [model.settings.baseUrl, vendor.url, github.url]) await allow(graft, url);

  const client = await newClient(graft);
  async function authorization() {
    const { url } = await browserOf(graft, person)(client.authorizationUrl());
    return { id: url.pathname.split('/').pop() };
  }

  async function unconsented() {
    const addresses = {
      baseUrl: `${vendor.url}/api`,
      tokenUrl: `${vendor.url}/token`,
      authorizeUrl: `${vendor.url}/auth`,
    };
    const fields = { vendor: `crm${randomBytes(4).toString('hex')}`, scheme: 'oauth_code', scopes: 'openid' };
    return { id: (await person.call('POST /connections', { ...fields, ...addresses, ...CLIENT })).id };
  }
  async function consented() {
    const { url } = await person.call(`POST /connections/${(await unconsented()).id}/consents`);
    return Object.fromEntries((await vendor.consent(url)).searchParams);
  }

  const withoutApp = () => admin.call('DELETE /github-app').then(() => ({ baseUrl: github.url }));
  async function createdOnGithub() {
    const { url, manifest } = await admin.call('POST /github-app/manifest', await withoutApp());
    await fetch(url, { method: 'POST', body: new URLSearchParams({ manifest }) });
    return { code: 'new-app', state: new URL(url).searchParams.get('state') };
  }
  const withApp = async () => admin.call('POST /github-app', await createdOnGithub()).then(() => ({}));

  return {
    stop: () => Promise.all([model.stop(), vendor.stop(), github.stop()]),
    changes: {
      set_model: async () => ({ as: await newPerson(graft), ...model.settings }),
      allow_authorization: authorization,
      deny_authorization: authorization,
      start_consent: unconsented,
      finish_consent: consented,
      draft_github_app: withoutApp,
      create_github_app: createdOnGithub,
      remove_github_app: withApp,
      start_github_sign_in: withApp,
      connect_github_user: () => withApp().then(() => github.signInAs('ours', person)),
      disconnect_github_user: withApp,
    },
    /** What an OAuth client asks of Graft, each as what gives one run. */
    oauth: {
      'OAuth registration': () => () => newClient(graft),
      'OAuth from the authorization URL to tokens': () => () => client.connect(person),
      async 'OAuth renewal'() {
        const { refresh_token } = await client.connect(person);
        return async () => {
          const { status } = await client.renew(refresh_token);
          if (status !== 200) throw new Error(`The renewal answered ${status}.`);
        };
      },
    },
  };
}
