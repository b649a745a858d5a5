import { X509Certificate } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Egress } from '../../core/egress/egress.ts';
import { targetOf } from '../../core/egress/policy.ts';
import type { Input, Output } from '../../proto/capability.ts';
import { isRefusal, Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { allowHost, getSettings, updateSettings } from '../../proto/persons.ts';
import { Database } from '../database/database.ts';
import type { PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { environment, isLocalInstall } from '../platform/environment.ts';
import { invalidField } from '../platform/input.ts';
import { InstallSettings } from './entities.ts';
import { Revisions } from './revisions.ts';

type Changes = Input<typeof updateSettings>;

/** The admin's settings, and the way out that they open. */
@Injectable()
export class Settings implements OnModuleInit {
  private guard?: Egress;

  constructor(
    private readonly db: Database,
    private readonly revisions: Revisions,
  ) {}

  async onModuleInit(): Promise<void> {
    await this.db.em.upsert(InstallSettings, { id: 1, allowedHosts: [] }, { onConflictAction: 'ignore' });
  }

  @Serves(getSettings)
  async read(): Promise<Output<typeof getSettings>> {
    const { signUpOpen, allowedHosts, ca } = await this.db.em.findOneOrFail(InstallSettings, 1);
    return { signUpOpen: signUpOpen ?? isLocalInstall, allowedHosts, operatorHosts: environment.GRAFT_ALLOW_HOSTS, ca };
  }

  @Serves(updateSettings)
  async update(_admin: PersonActor, changes: Changes) {
    if (changes.ca) checkCertificate(changes.ca);
    // A form sends the switch back unchanged. Storing that would keep sign-up open when a local install goes public.
    await this.change(({ signUpOpen }) => ({
      ...changes,
      signUpOpen: changes.signUpOpen === signUpOpen ? undefined : changes.signUpOpen,
    }));
    return this.read();
  }

  @Serves(allowHost)
  async allow(_admin: PersonActor, { host }: Input<typeof allowHost>) {
    await this.addHosts([host]);
    return this.read();
  }

  /** The guard as the settings now stand. Every request to an address that someone named goes through it. */
  async egress(): Promise<Egress> {
    const { allowedHosts, operatorHosts, ca } = await this.read();
    const ownPorts = [environment.GRAFT_PORT, ...environment.GRAFT_OWN_PORTS];
    const policy = { allowedHosts: [...operatorHosts, ...allowedHosts], ownPorts, ca };
    // Requests under way keep the old guard, whose idle sockets close by themselves.
    if (!this.guard || !isDeepStrictEqual(policy, this.guard.policy)) this.guard = new Egress(policy);
    return this.guard;
  }

  /** The entries that an admin would have to allow for these addresses. Refuses one that nobody can allow. */
  async hostsToAllow(urls: string[]): Promise<string[]> {
    return [...new Set((await this.refusals(urls)).map(({ details }) => String(details.allowHost)))];
  }

  /** Refuses addresses that the guard would, unless an admin says yes to them here. */
  async admitAddresses(urls: string[], adminAllows = false): Promise<void> {
    const refusals = await this.refusals(urls);
    if (!refusals[0]) return;
    if (!adminAllows) throw refusals[0];
    await this.addHosts(refusals.map(({ details }) => String(details.allowHost)));
  }

  private addHosts(hosts: string[]): Promise<void> {
    return this.change(({ allowedHosts }) => ({ allowedHosts: [...allowedHosts, ...hosts] }));
  }

  private async refusals(urls: string[]) {
    const egress = await this.egress();
    const checks = await Promise.allSettled(urls.map(async (url) => egress.check(targetOf(new URL(url)))));
    // A name that does not resolve yet is judged when it does.
    const refusals = checks.flatMap((check) =>
      check.status === 'rejected' && isRefusal(check.reason, 'address_refused') ? check.reason : [],
    );
    const final = refusals.find(({ details }) => !details.allowHost);
    if (final) throw final;
    return refusals;
  }

  private change(changesTo: (now: Output<typeof getSettings>) => Changes): Promise<void> {
    return this.db.exclusively('settings', async () => {
      const { allowedHosts, ...others } = changesTo(await this.read());
      const distinct = allowedHosts && [...new Set(allowedHosts)];
      const most = limits.egress.allowedHosts;
      if (distinct && distinct.length > most) {
        throw new Refusal('limit_reached', `${most} hosts are allowed already. Remove one under Settings → Network.`);
      }
      await this.db.update(InstallSettings, { id: 1 }, { ...others, allowedHosts: distinct });
      await this.revisions.reviseEveryone();
    });
  }
}

function checkCertificate(pem: string): void {
  try {
    new X509Certificate(pem);
  } catch {
    throw invalidField('ca', 'Not a certificate. Paste it as PEM, from -----BEGIN CERTIFICATE----- on.');
  }
}
