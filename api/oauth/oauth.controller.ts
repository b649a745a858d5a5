import { All, Controller, Get, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import type Provider from 'oidc-provider';
import type { Interaction } from 'oidc-provider';
import { permissions } from '../../proto/capability.ts';
import { limits } from '../../proto/limits.ts';
import { authorizationPath } from '../../proto/oauth.ts';
import { Rates } from '../database/rates.ts';
import { Authorizations, interactionPath } from '../grants/authorizations.ts';
import { clientViewOf, originOf } from '../grants/clients.ts';
import { OauthGrants } from '../grants/grants.ts';
import { OauthRecords } from '../grants/records.ts';
import { Browsers } from '../persons/browsers.ts';
import { Settings } from '../persons/settings.ts';
import { environment, graftUrl } from '../platform/environment.ts';
import { calledOrigin } from '../platform/host.ts';
import { notFound } from '../platform/input.ts';
import { sendJson } from '../platform/json.ts';
import { Vault } from '../vault/vault.ts';
import { permissionsIn, tidyAuthorization } from './parameters.ts';
import { problemText } from './problems.ts';

/** Some clients try only the plain path, and some only the one that ends as the MCP URL does. */
const wellKnown = (...names: string[]) => names.flatMap((name) => [`.well-known/${name}`, `.well-known/${name}/mcp`]);

const resourceMetadata = {
  resource_name: 'Graft',
  authorization_servers: [environment.GRAFT_URL],
  scopes_supported: permissions,
  bearer_methods_supported: ['header'],
};

/** The OAuth door. oidc-provider is loaded by its first request, so that a Graft with static tokens does without. */
@Controller()
export class OauthController {
  private loading?: Promise<Provider>;

  constructor(
    private readonly records: OauthRecords,
    private readonly grants: OauthGrants,
    private readonly authorizations: Authorizations,
    private readonly browsers: Browsers,
    private readonly settings: Settings,
    private readonly vault: Vault,
    private readonly rates: Rates,
  ) {}

  @Get(wellKnown('oauth-protected-resource'))
  describeResource(@Req() { headers }: Request, @Res() response: Response): void {
    // A client refuses a resource that is not the address that it was given (RFC 9728, 3.3).
    sendJson(response, 200, JSON.stringify({ resource: `${calledOrigin(headers)}/mcp`, ...resourceMetadata }));
  }

  @Get(wellKnown('oauth-authorization-server', 'openid-configuration'))
  describeServer(@Req() request: Request, @Res() response: Response): Promise<void> {
    return this.pass(request, response, '/.well-known/oauth-authorization-server');
  }

  @Post('oauth/register')
  async register(@Req() request: Request, @Res() response: Response): Promise<void> {
    await this.count(request, 'registrations', limits.oauth.registrationsPerAddress);
    await this.pass(request, response);
  }

  @Get('oauth/authorize')
  async authorize(@Req() request: Request, @Res() response: Response): Promise<void> {
    await this.count(request, 'requests for consent', limits.oauth.authorizationsPerAddress);
    const query = tidyAuthorization(new URL(request.url, graftUrl).searchParams);
    await this.pass(request, response, `/oauth/authorize?${query}`);
  }

  @All(['oauth/authorize/:uid', 'oauth/token', 'oauth/revoke', 'oauth/jwks'])
  async exchange(@Req() request: Request, @Res() response: Response): Promise<void> {
    await this.count(request, 'token requests', limits.oauth.exchangesPerAddress);
    await this.pass(request, response);
  }

  /**
   * The browser comes here before the consent page and after it. Only the one that began the request has its cookie,
   * so nobody can begin a request and have someone else consent to it by a link.
   */
  @Get(interactionPath(':uid'))
  async interact(@Req() request: Request, @Res() response: Response): Promise<void> {
    const provider = await this.provider();
    response.set('cache-control', 'no-store');
    const interaction = await provider.interactionDetails(request, response).catch((error: Error) => {
      if (error.name !== 'SessionNotFound') throw error;
    });
    if (!interaction) {
      const cause = 'its request has expired, is finished, or began in another browser';
      return void response.status(400).type('text').send(problemText('expired', cause));
    }
    const person = this.browsers.actorOf(request);
    if (person.kind === 'visitor') return response.redirect(`/sign-in?${new URLSearchParams({ next: request.path })}`);

    const asked = () => askedIn(provider, interaction);
    const { id, answered, grantId } = await this.authorizations.open(person, interaction.uid, asked);
    if (!answered) return response.redirect(authorizationPath(id));
    const standing = await this.grants.standing(grantId);
    const result = standing
      ? { login: { accountId: standing.agent.id }, consent: { grantId: standing.grant.id } }
      : { error: 'access_denied', error_description: 'The person did not allow it.' };
    await provider.interactionFinished(request, response, result);
  }

  private count({ ip }: Request, what: string, limit: number): Promise<void> {
    return this.rates.spend(`${what}:${ip}`, limit, limits.oauth.windowMs, `Too many ${what} from this address`);
  }

  private provider(): Promise<Provider> {
    this.loading ??= import('./provider.ts').then(({ createProvider }) =>
      createProvider(this.records, this.grants, this.vault, this.settings),
    );
    return this.loading;
  }

  private async pass(request: Request, response: Response, url = request.url): Promise<void> {
    // The library builds its addresses from the request, and localhost has several names.
    request.headers.host = graftUrl.host;
    request.url = request.originalUrl = url;
    await (await this.provider()).callback()(request, response);
  }
}

async function askedIn({ Client }: Provider, { params }: Interaction) {
  const clientId = String(params.client_id);
  const redirect = String(params.redirect_uri);
  const client = await Client.find(clientId).catch(() => undefined);
  const { clientName, redirectUris = [] } = client ?? notFound('client', 'Connect again from the product.');
  // A metadata document may have changed since the request named its address.
  const origins = [...new Set([redirect, ...redirectUris].map(originOf))];
  const permissions = permissionsIn(String(params.scope));
  return { clientId, origins, permissions, client: clientViewOf(clientName, origins, redirect) };
}
