import { Injectable } from '@nestjs/common';
import type { Input } from '../../proto/capability.ts';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { changePassword, endSession, getSession, listSessions, signIn, signOut } from '../../proto/persons.ts';
import { Database } from '../database/database.ts';
import { Rates } from '../database/rates.ts';
import type { Browser, PersonActor, Visitor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { environment } from '../platform/environment.ts';
import { invalidField, notFound } from '../platform/input.ts';
import { Person, Session } from './entities.ts';
import { hashPassword, passwordMatches } from './passwords.ts';
import { viewPerson } from './persons.ts';
import { Settings } from './settings.ts';

/** Signing in and out. */
@Injectable()
export class Sessions {
  constructor(
    private readonly db: Database,
    private readonly rates: Rates,
    private readonly settings: Settings,
  ) {}

  @Serves(getSession)
  async current(actor: PersonActor | Visitor) {
    const person = actor.kind === 'person' ? viewPerson(await this.db.em.findOneOrFail(Person, actor.personId)) : null;
    return { person, signUpOpen: (await this.settings.read()).signUpOpen, url: environment.GRAFT_URL };
  }

  @Serves(signIn)
  async signIn({ browser }: PersonActor | Visitor, { email, password }: Input<typeof signIn>) {
    const person = await this.tryPassword(browser, email, password);
    if (!person) throw new Refusal('unauthenticated', 'The email or the password is wrong. Check both and try again.');
    if (person.disabled) throw new Refusal('forbidden', 'This account is disabled. Ask an admin to enable it.');
    await browser.signIn(person.id);
    return viewPerson(person);
  }

  @Serves(signOut)
  async signOut({ browser }: PersonActor) {
    await browser.signOut();
    return { ok: true } as const;
  }

  @Serves(changePassword)
  async changePassword({ personId, browser }: PersonActor, { current, password }: Input<typeof changePassword>) {
    const { email } = await this.db.em.findOneOrFail(Person, personId);
    if (!(await this.tryPassword(browser, email, current))) throw invalidField('current', 'That is not your password.');
    const passwordHash = await hashPassword(password);
    await this.db.transaction(async () => {
      await this.db.update(Person, { id: personId }, { passwordHash });
      await this.db.em.nativeDelete(Session, { personId, id: { $ne: browser.sessionId } });
    });
    return { ok: true } as const;
  }

  @Serves(listSessions)
  async list({ personId, browser }: PersonActor) {
    const sessions = await this.db.em.find(Session, { personId }, { orderBy: { createdAt: 'desc' } });
    return {
      items: sessions.map(({ id, data, createdAt }) => ({
        id,
        browser: data.userAgent ?? '',
        createdAt: createdAt.toISOString(),
        current: id === browser.sessionId,
      })),
    };
  }

  @Serves(endSession)
  async end({ personId }: PersonActor, { id }: Input<typeof endSession>) {
    if (!(await this.db.em.nativeDelete(Session, { id, personId }))) notFound('session');
    return { ok: true } as const;
  }

  /** A try is counted before the password is checked, so that parallel guesses gain nothing; a right one is refunded. */
  private async tryPassword({ address }: Browser, email: string, password: string): Promise<Person | undefined> {
    const { signInsPerAccount, signInsPerAddress, signInWindowMs } = limits.persons;
    const byAddress = `sign-in-from:${address}`;
    const byAccount = `sign-in:${email}`;
    await this.rates.spend(byAddress, signInsPerAddress, signInWindowMs, 'Too many failed sign-ins from this address');
    await this.rates.spend(byAccount, signInsPerAccount, signInWindowMs, 'Too many failed sign-ins for this account');
    const person = await this.db.em.findOne(Person, { email });
    if (!(await passwordMatches(person?.passwordHash, password))) return;
    await Promise.all([this.rates.refund(byAddress), this.rates.refund(byAccount)]);
    return person ?? undefined;
  }
}
