import { Injectable } from '@nestjs/common';
import type { Input } from '../../proto/capability.ts';
import {
  type ConnectionView,
  createConnection,
  getConnection,
  listConnections,
  removeConnection,
  updateConnection,
} from '../../proto/connections.ts';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { Actions } from '../actions/actions.ts';
import { Agents } from '../agents/agents.ts';
import { Database } from '../database/database.ts';
import { perRevision, Revisions } from '../persons/revisions.ts';
import { Settings } from '../persons/settings.ts';
import type { AgentActor, PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { invalidField, notFound } from '../platform/input.ts';
import { Vault } from '../vault/vault.ts';
import { Connection, Spec } from './entities.ts';
import { Grants } from './grants.ts';
import { addressesOf, checkSecret, complete, destinationOf, hostsOf, secretHostsOf } from './settings.ts';
import { SpecReadings, viewSpec } from './spec-readings.ts';

type Owner = Pick<PersonActor, 'personId' | 'admin'>;

export function requireInScope(scope: readonly string[], { id, vendor }: Connection): void {
  if (scope.includes(id)) return;
  const next = 'Ask for it with request_connection, or have the person tick it under Scope.';
  throw new Refusal('out_of_scope', `The connection ${vendor} is outside this agent's scope. ${next}`);
}

@Injectable()
export class Connections {
  private readonly ofPerson = perRevision(500, ({ personId }) => this.all(personId));

  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly settings: Settings,
    private readonly revisions: Revisions,
    private readonly actions: Actions,
    private readonly agents: Agents,
    private readonly readings: SpecReadings,
    private readonly grants: Grants,
  ) {
    agents.watch({
      saved: async ({ personId, scope }) => {
        if ((await db.em.count(Connection, { personId, id: scope })) === scope.length) return;
        throw invalidField('scope', 'It names a connection that you do not have. Check the ids.');
      },
    });
  }

  all(personId: string): Promise<Connection[]> {
    return this.db.em.find(Connection, { personId }, { orderBy: { vendor: 'asc' } });
  }

  async byId(personId: string): Promise<Map<string, Connection>> {
    return new Map((await this.all(personId)).map((connection) => [connection.id, connection]));
  }

  async owned({ personId }: { personId: string }, id: string): Promise<Connection> {
    return (await this.db.em.findOne(Connection, { id, personId })) ?? notFound('connection');
  }

  async inScope(agent: AgentActor): Promise<Connection[]> {
    return (await this.ofPerson(agent)).filter(({ id }) => agent.scope.includes(id));
  }

  /** One that the agent may use. */
  async usable(agent: AgentActor, id: string): Promise<Connection> {
    const connection =
      (await this.ofPerson(agent)).find((known) => known.id === id) ?? notFound('connection', 'find_tool lists yours.');
    requireInScope(agent.scope, connection);
    return connection;
  }

  @Serves(createConnection)
  async create(owner: Owner, { vendor, secret, allowHost, ...given }: Input<typeof createConnection>) {
    const { personId } = owner;
    const settings = complete(given);
    checkSecret(settings, secret);
    await this.settings.admitAddresses(addressesOf(settings), allowHost && owner.admin);
    const connection = await this.revisions.revise(personId, async () => {
      const taken = new Set((await this.all(personId)).map((known) => known.vendor));
      if (taken.size >= limits.connections.perPerson) {
        throw new Refusal('limit_reached', `You have ${taken.size} connections. Remove one that you no longer use.`);
      }
      let slug = vendor;
      for (let number = 2; taken.has(slug); number++) slug = `${vendor}-${number}`;
      const sealed = secret ? this.vault.seal(secret) : null;
      const made = await this.db.create(Connection, {
        personId,
        vendor: slug,
        settings,
        secret: sealed,
        reclassified: {},
      });
      await this.readings.ask(made);
      return made;
    });
    return this.view(connection);
  }

  @Serves(listConnections)
  async list({ personId }: PersonActor) {
    const connections = await this.all(personId);
    const specs = new Map((await this.db.em.find(Spec, { personId })).map((spec) => [spec.connectionId, spec]));
    return {
      items: await Promise.all(connections.map((connection) => this.view(connection, specs.get(connection.id)))),
    };
  }

  @Serves(getConnection)
  async get(person: PersonActor, { id }: Input<typeof getConnection>) {
    return this.view(await this.owned(person, id));
  }

  @Serves(updateConnection)
  update(owner: Owner, { id, secret, allowHost, ...changes }: Input<typeof updateConnection>) {
    return this.revisions.revise(owner.personId, async () => {
      const before = await this.owned(owner, id);
      const given = Object.entries(changes).flatMap(([name, value]) =>
        value === undefined ? [] : [[name, value ?? undefined]],
      );
      const settings = complete({ ...before.settings, ...Object.fromEntries(given) });
      checkSecret(settings, secret);
      const moved = destinationOf(settings) !== destinationOf(before.settings);
      const publicClient = settings.scheme === 'oauth_code' && !before.secret;
      if (moved && !secret && settings.scheme !== 'none' && !publicClient) {
        throw invalidField(
          'secret',
          `Enter the secret again: it would now go to ${secretHostsOf(settings).join(', ')}.`,
        );
      }
      await this.settings.admitAddresses(addressesOf(settings), allowHost && owner.admin);
      const kept = moved ? null : before.secret;
      const connection = { ...before, settings, secret: secret ? this.vault.seal(secret) : kept };
      await this.db.update(Connection, { id }, { settings, secret: connection.secret });
      // What waits was shown with the old hosts.
      if (moved) await this.actions.cancel({ concerns: id });
      await this.readings.ask(connection, settings.specUrl === before.settings.specUrl ? undefined : null);
      return this.view(connection);
    });
  }

  @Serves(removeConnection)
  remove(person: PersonActor, { id }: Input<typeof removeConnection>) {
    return this.revisions.revise(person.personId, async () => {
      await this.owned(person, id);
      await this.actions.cancel({ concerns: id });
      await this.agents.dropFromScopes(person, id);
      await this.db.em.nativeDelete(Connection, { id });
      return { ok: true } as const;
    });
  }

  private async view(connection: Connection, spec?: Spec): Promise<ConnectionView> {
    const { id, vendor, settings, secret, createdAt } = connection;
    return {
      id,
      vendor,
      ...settings,
      hosts: hostsOf(settings),
      hasSecret: !!secret,
      needsConsent: await this.grants.needsConsent(connection),
      spec: viewSpec(spec ?? (await this.readings.of(id))),
      createdAt: createdAt.toISOString(),
    };
  }
}
