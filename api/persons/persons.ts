import { Injectable } from '@nestjs/common';
import type { Input } from '../../proto/capability.ts';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { listPersons, type PersonView, signUp, updatePerson } from '../../proto/persons.ts';
import { containing, onePage } from '../database/columns.ts';
import { Database } from '../database/database.ts';
import { Rates } from '../database/rates.ts';
import type { PersonActor, Visitor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { environment } from '../platform/environment.ts';
import { notFound } from '../platform/input.ts';
import { Person, Session } from './entities.ts';
import { hashPassword, newPassword } from './passwords.ts';
import { Revisions } from './revisions.ts';
import { Settings } from './settings.ts';

export const viewPerson = ({ id, name, email, admin, disabled, createdAt }: Person): PersonView => ({
  id,
  name,
  email,
  admin,
  disabled,
  createdAt: createdAt.toISOString(),
});

/** Accounts. */
@Injectable()
export class Persons {
  private readonly stoppers: ((personId: string) => Promise<void>)[] = [];

  constructor(
    private readonly db: Database,
    private readonly rates: Rates,
    private readonly settings: Settings,
    private readonly revisions: Revisions,
  ) {}

  /** Adds what a module above stops inside the transaction that disables a person. */
  whenDisabled(stop: (personId: string) => Promise<void>): void {
    this.stoppers.push(stop);
  }

  /** Makes the first admin. Returns the password if it was generated, as this is the one time that it is known. */
  ensureAdmin(): Promise<{ email: string; password: string } | undefined> {
    return this.db.exclusively('accounts', async () => {
      if (await this.db.em.count(Person, { admin: true })) return;
      const email = environment.GRAFT_ADMIN_EMAIL ?? 'admin@graft.local';
      const password = environment.GRAFT_ADMIN_PASSWORD ?? newPassword();
      await this.db.create(Person, { name: 'Admin', email, passwordHash: await hashPassword(password), admin: true });
      return environment.GRAFT_ADMIN_PASSWORD ? undefined : { email, password };
    });
  }

  @Serves(signUp)
  async signUp({ browser }: PersonActor | Visitor, { name, email, password }: Input<typeof signUp>) {
    if (!(await this.settings.read()).signUpOpen) {
      throw new Refusal('forbidden', 'Sign-up is closed on this Graft. An admin can open it under Settings.');
    }
    const { signUpsPerAddress, signInWindowMs } = limits.persons;
    await this.rates.spend(`sign-up:${browser.address}`, signUpsPerAddress, signInWindowMs, 'Too many sign-ups');
    const passwordHash = await hashPassword(password);
    const person = await this.db.exclusively('accounts', async () => {
      if (await this.db.em.count(Person, { email })) {
        const message = 'This email already has an account. Sign in instead.';
        throw new Refusal('already_exists', message, { fields: { email: message } });
      }
      return this.db.create(Person, { name, email, passwordHash });
    });
    await browser.signIn(person.id);
    return viewPerson(person);
  }

  @Serves(listPersons)
  async list(_admin: PersonActor, { page, query }: Input<typeof listPersons>) {
    const [rows, total] = await this.db.em.findAndCount(
      Person,
      query ? { $or: [{ name: containing(query) }, { email: containing(query) }] } : {},
      { ...onePage(page), orderBy: { createdAt: 'asc' } },
    );
    return { items: rows.map(viewPerson), total };
  }

  @Serves(updatePerson)
  async update(admin: PersonActor, { id, disabled }: Input<typeof updatePerson>) {
    if (id === admin.personId) throw new Refusal('wrong_state', 'You cannot disable your own account.');
    return this.revisions.revise(id, async () => {
      if (!(await this.db.update(Person, { id }, { disabled }))) notFound('person');
      if (disabled) {
        await this.db.em.nativeDelete(Session, { personId: id });
        for (const stop of this.stoppers) await stop(id);
      }
      return viewPerson(await this.db.em.findOneOrFail(Person, id));
    });
  }
}
