import { promisify } from 'node:util';
import { Injectable } from '@nestjs/common';
import { PassportSerializer } from '@nestjs/passport';
import type { Request, RequestHandler } from 'express';
import session from 'express-session';
import passport from 'passport';
import type { Change } from '../../proto/console.ts';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { Database } from '../database/database.ts';
import type { Browser, PersonActor, Visitor } from '../platform/actor.ts';
import { Capabilities } from '../platform/capabilities.ts';
import { environment, graftUrl } from '../platform/environment.ts';
import { asRefusal } from '../platform/faults.ts';
import { sha256 } from '../vault/cipher.ts';
import { Vault } from '../vault/vault.ts';
import { Person } from './entities.ts';
import { SessionStore } from './session-store.ts';

const secure = graftUrl.protocol === 'https:';

// Cookies ignore ports, so two instances on localhost need two names.
export const sessionCookie = secure ? '__Host-graft' : `graft_${graftUrl.port}`;

type SignedIn = Pick<PersonActor, 'kind' | 'personId' | 'admin'>;
const isSignedIn = (user: Express.User | undefined): user is SignedIn => !!user && 'admin' in user;

export const isChange = ({ method }: Request) => method !== 'GET' && method !== 'HEAD';

/** Every server on this host is sent the cookie, an OAuth client's return page too, so alone it changes nothing. */
export const hasKey = ({ session }: Request, key = '') => !session?.keyHash || session.keyHash === sha256(key);

const notItsBrowser =
  'This session belongs to the browser that signed in, and has now ended. Sign in again; a script does so with POST /session.';

/** Calls that come with a session cookie, or with none: from the console and from a person's REST routes. */
@Injectable()
export class Browsers extends PassportSerializer {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly store: SessionStore,
    private readonly capabilities: Capabilities,
  ) {
    super();
  }

  middleware(): RequestHandler[] {
    const cookies = session({
      name: sessionCookie,
      secret: this.vault.keyFor('session').toString('hex'),
      store: this.store,
      resave: false,
      saveUninitialized: false,
      proxy: true,
      cookie: { httpOnly: true, sameSite: 'lax', secure, maxAge: limits.persons.sessionMs },
    });
    return [cookies, passport.initialize(), passport.session()];
  }

  /** Runs a capability as the request's person or visitor. Whatever goes wrong is thrown as a refusal. */
  async call(request: Request, name: string, input: unknown, change?: Change): Promise<unknown> {
    try {
      const actor = this.actorOf(request, change?.browserKey);
      if (change && !hasKey(request, change.browserKey)) {
        await actor.browser.signOut();
        throw new Refusal('unauthenticated', notItsBrowser);
      }
      return await this.capabilities.prepare(actor, name, input)();
    } catch (error) {
      throw asRefusal(error);
    }
  }

  /** Refuses a change that another site's page sent. */
  actorOf(request: Request, browserKey?: string): PersonActor | Visitor {
    if (isChange(request) && isCrossSite(request)) {
      throw new Refusal('cross_site', `This request came from another site. Do it at ${environment.GRAFT_URL}.`);
    }
    const browser: Browser = {
      address: request.ip ?? '',
      sessionId: sha256(request.sessionID),
      signIn: async (personId) => {
        await promisify<Express.User>(request.logIn).call(request, { personId });
        request.session.userAgent = request.get('user-agent')?.slice(0, 300);
        request.session.keyHash = browserKey && sha256(browserKey);
        await promisify(request.session.save).call(request.session);
      },
      signOut: () => promisify(request.session.destroy).call(request.session) as Promise<void>,
    };
    return isSignedIn(request.user) ? { ...request.user, browser } : { kind: 'visitor', browser };
  }

  serializeUser({ personId }: { personId: string }, done: (error: null, id: string) => void): void {
    done(null, personId);
  }

  deserializeUser(id: string, done: (error: unknown, user?: SignedIn | false) => void): void {
    this.db.em
      .findOne(Person, { id, disabled: false })
      .then((person) => done(null, person ? { kind: 'person', personId: id, admin: person.admin } : false), done);
  }
}

/** Browsers say where a request started; a script says nothing, and has no ambient cookie to abuse. */
function isCrossSite(request: Request): boolean {
  const site = request.get('sec-fetch-site');
  if (site) return site !== 'same-origin' && site !== 'none';
  const origin = request.get('origin');
  return !!origin && origin !== environment.GRAFT_URL && URL.parse(origin)?.host !== request.get('host');
}
