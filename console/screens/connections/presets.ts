import type { ConnectionFields } from '../../../proto/connections.ts';

export interface Preset extends Omit<ConnectionFields, 'vendor'> {
  /** What the vendor calls its secret, and the page that makes one. */
  key: [name: string, url: string];
}

const raw = 'https://raw.githubusercontent.com';

/** By the vendor's name, which gives its slug. */
export const presets: Record<string, Preset> = {
  Asana: {
    baseUrl: 'https://app.asana.com/api/1.0',
    scheme: 'bearer',
    specUrl: `${raw}/Asana/openapi/master/defs/asana_oas.yaml`,
    key: ['a personal access token', 'https://app.asana.com/0/my-apps'],
  },
  Cloudflare: {
    baseUrl: 'https://api.cloudflare.com/client/v4',
    scheme: 'bearer',
    specUrl: `${raw}/cloudflare/api-schemas/main/openapi.json`,
    key: ['an API token', 'https://dash.cloudflare.com/profile/api-tokens'],
  },
  DigitalOcean: {
    baseUrl: 'https://api.digitalocean.com',
    scheme: 'bearer',
    specUrl: 'https://api-engineering.nyc3.digitaloceanspaces.com/spec-ci/DigitalOcean-public.v2.yaml',
    key: ['a personal access token', 'https://cloud.digitalocean.com/account/api/tokens'],
  },
  Discord: {
    baseUrl: 'https://discord.com/api/v10',
    scheme: 'header',
    headerName: 'Authorization',
    prefix: 'Bot',
    specUrl: `${raw}/discord/discord-api-spec/main/specs/openapi.json`,
    key: ['a bot token', 'https://discord.com/developers/applications'],
  },
  Gitea: {
    baseUrl: 'https://gitea.com/api/v1',
    scheme: 'header',
    headerName: 'Authorization',
    prefix: 'token',
    key: ['an access token', 'https://gitea.com/user/settings/applications'],
  },
  GitHub: {
    baseUrl: 'https://api.github.com',
    scheme: 'bearer',
    specUrl: `${raw}/github/rest-api-description/main/descriptions/api.github.com/api.github.com.json`,
    key: ['a personal access token', 'https://github.com/settings/personal-access-tokens'],
  },
  Hetzner: {
    baseUrl: 'https://api.hetzner.cloud/v1',
    scheme: 'bearer',
    specUrl: 'https://docs.hetzner.cloud/cloud.spec.json',
    key: ["a project's API token", 'https://console.hetzner.com'],
  },
  Linear: {
    baseUrl: 'https://api.linear.app/graphql',
    scheme: 'header',
    headerName: 'Authorization',
    key: ['a personal API key', 'https://linear.app/settings/account/security'],
  },
  Netlify: {
    baseUrl: 'https://api.netlify.com/api/v1',
    scheme: 'bearer',
    specUrl: 'https://open-api.netlify.com/swagger.json',
    key: ['a personal access token', 'https://app.netlify.com/user/applications#personal-access-tokens'],
  },
  Slack: {
    baseUrl: 'https://slack.com/api',
    scheme: 'bearer',
    specUrl: `${raw}/slackapi/slack-api-specs/master/web-api/slack_web_openapi_v2.json`,
    key: ["an app's bot token", 'https://api.slack.com/apps'],
  },
  Stripe: {
    baseUrl: 'https://api.stripe.com',
    scheme: 'bearer',
    specUrl: `${raw}/stripe/openapi/master/openapi/spec3.json`,
    key: ['a restricted key', 'https://dashboard.stripe.com/apikeys'],
  },
  Twilio: {
    baseUrl: 'https://api.twilio.com',
    scheme: 'basic',
    specUrl: `${raw}/twilio/twilio-oai/main/spec/json/twilio_api_v2010.json`,
    key: ['the account SID (the username) and its auth token', 'https://www.twilio.com/console'],
  },
  Vercel: {
    baseUrl: 'https://api.vercel.com',
    scheme: 'bearer',
    specUrl: 'https://openapi.vercel.sh',
    key: ['an access token', 'https://vercel.com/account/settings/tokens'],
  },
};
