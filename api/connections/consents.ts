import { defineEntity, p } from '@mikro-orm/core';
import { Injectable } from '@nestjs/common';
import { beginConsent, redeemCode } from '../../core/calls/grants.ts';
import type { Input } from '../../proto/capability.ts';
import { CALLBACK_PATH, finishConsent, startConsent } from '../../proto/consents.ts';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { Actions } from '../actions/actions.ts';
import { Action } from '../actions/entities.ts';
import { stillOpen } from '../actions/views.ts';
import { nowColumn, sealedColumn, table } from '../database/columns.ts';
import { Database } from '../database/database.ts';
import { Sweeps } from '../database/sweeps.ts';
import { personColumn } from '../persons/entities.ts';
import { Revisions } from '../persons/revisions.ts';
import { Settings } from '../persons/settings.ts';
import type { PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { environment } from '../platform/environment.ts';
import { sha256 } from '../vault/cipher.ts';
import { Vault } from '../vault/vault.ts';
import { Connections } from './connections.ts';
import { type Connection, connectionColumn } from './entities.ts';
import { Grants, termsOf } from './grants.ts';
import { SpecReadings } from './spec-readings.ts';

/** A person who is away at a vendor's consent page. */
const VendorConsent = table(
  defineEntity({
    name: 'VendorConsent',
    properties: {
      /** The SHA-256 of the `state`. */
      id: p.text().primary(),
      personId: personColumn,
      connectionId: connectionColumn,
      terms: p.text(),
      verifier: sealedColumn(),
      createdAt: nowColumn(),
    },
  }),
);

const REDIRECT_URI = environment.GRAFT_URL + CALLBACK_PATH;
const AGAIN = "Sign in again from the connection's page.";
const oldest = () => new Date(Date.now() - limits.connections.consentMs);

/** All vendors share one callback, so one could pass the person on to another and be handed its code (RFC 9207). */
function requireOwnIssuer({ vendor, settings }: Connection, issuer: string): void {
  const origins = [settings.authorizeUrl, settings.tokenUrl].map((address = '') => new URL(address).origin);
  if (origins.includes(URL.parse(issuer)?.origin ?? '')) return;
  throw new Refusal(
    'denied',
    `The sign-in came back from ${issuer.slice(0, 300)}, not from ${origins[0]}, so its code was not used. Check the authorization URL and the token URL of ${vendor} against its docs.`,
  );
}

/** Signs a person in to a vendor, by authorization code with PKCE. */
@Injectable()
export class Consents {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly settings: Settings,
    private readonly revisions: Revisions,
    private readonly actions: Actions,
    private readonly connections: Connections,
    private readonly readings: SpecReadings,
    private readonly grants: Grants,
    sweeps: Sweeps,
  ) {
    sweeps.add('consents', () => db.em.nativeDelete(VendorConsent, { createdAt: { $lt: oldest() } }));
  }

  @Serves(startConsent)
  async start({ personId }: PersonActor, { id: connectionId }: Input<typeof startConsent>) {
    const connection = await this.connections.owned({ personId }, connectionId);
    const { scheme, authorizeUrl } = connection.settings;
    if (scheme !== 'oauth_code' || !authorizeUrl) {
      throw new Refusal('wrong_state', `${connection.vendor} has no sign-in. That takes the scheme oauth_code.`);
    }
    const { url, state, verifier } = await beginConsent(this.grants.clientOf(connection), authorizeUrl, REDIRECT_URI);
    const kept = { terms: termsOf(connection), verifier: this.vault.seal(verifier) };
    await this.db.create(VendorConsent, { id: sha256(state), personId, connectionId, ...kept });
    return { url };
  }

  @Serves(finishConsent)
  async finish(person: PersonActor, { state, code, iss, error, error_description }: Input<typeof finishConsent>) {
    const { personId } = person;
    const awaited = { id: sha256(state), personId, createdAt: { $gt: oldest() } };
    const consent = await this.db.em.findOne(VendorConsent, awaited);
    if (!consent || !(await this.db.em.nativeDelete(VendorConsent, awaited))) {
      throw new Refusal('wrong_state', `This sign-in was not started by you, or is over. ${AGAIN}`);
    }
    const connection = await this.connections.owned(person, consent.connectionId);
    if (termsOf(connection) !== consent.terms) {
      throw new Refusal('wrong_state', `The connection changed during the sign-in. ${AGAIN}`);
    }
    if (iss) requireOwnIssuer(connection, iss);
    if (!code) {
      const said = (error_description ?? error ?? 'no code').slice(0, 300);
      throw new Refusal('denied', `${connection.vendor} gave no access (${said}). ${AGAIN}`);
    }
    const [client, verifier] = [this.grants.clientOf(connection), this.vault.unseal(consent.verifier)];
    const tokens = await redeemCode(await this.settings.egress(), client, code, verifier, REDIRECT_URI);
    await this.revisions.revise(personId, async () => {
      await this.grants.keep(connection, tokens);
      if (!(await this.readings.of(connection.id)).edition) await this.readings.ask(connection);
      const asking = { personId, kind: 'credential', concerns: connection.id, ...stillOpen() };
      for (const { id } of await this.db.em.find(Action, asking)) await this.actions.answer(person, id, 'allow');
    });
    return { connectionId: connection.id };
  }
}
