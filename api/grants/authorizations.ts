import { Injectable } from '@nestjs/common';
import type { Input } from '../../proto/capability.ts';
import { limits } from '../../proto/limits.ts';
import { allowAuthorization, denyAuthorization, getAuthorization } from '../../proto/oauth.ts';
import { Actions } from '../actions/actions.ts';
import { Agents } from '../agents/agents.ts';
import { Agent } from '../agents/entities.ts';
import { Database } from '../database/database.ts';
import { Sweeps } from '../database/sweeps.ts';
import type { PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { invalidField, notFound } from '../platform/input.ts';
import { OauthAuthorization, OauthGrant } from './entities.ts';
import { OauthRecords } from './records.ts';

export const interactionPath = (interaction: string): string => `/oauth/interaction/${interaction}`;

const oldest = () => new Date(Date.now() - limits.oauth.consentMs);

type Asked = Pick<OauthAuthorization, 'client' | 'clientId' | 'origins' | 'permissions'>;

/** Clients' requests for consent, and the person's answers. */
@Injectable()
export class Authorizations {
  constructor(
    private readonly db: Database,
    private readonly actions: Actions,
    private readonly agents: Agents,
    private readonly records: OauthRecords,
    sweeps: Sweeps,
  ) {
    sweeps.add('authorizations', () => db.em.nativeDelete(OauthAuthorization, { createdAt: { $lt: oldest() } }));
  }

  /** The person's record of this request, made on its first visit. */
  async open({ personId }: PersonActor, interaction: string, asked: () => Promise<Asked>): Promise<OauthAuthorization> {
    const known = await this.db.em.findOne(
      OauthAuthorization,
      { personId, interaction },
      { orderBy: { answered: 'desc' } },
    );
    return known ?? this.db.create(OauthAuthorization, { personId, interaction, ...(await asked()) });
  }

  @Serves(getAuthorization)
  async get(person: PersonActor, { id }: Input<typeof getAuthorization>) {
    const { client, permissions, personId } = await this.owned(person, id);
    const agents = await this.db.em.find(Agent, { personId, revokedAt: null }, { orderBy: { name: 'asc' } });
    return { client, permissions, agents: agents.map(({ id, name, permissions }) => ({ id, name, permissions })) };
  }

  @Serves(allowAuthorization)
  allow(person: PersonActor, { id, agentId, ...settings }: Input<typeof allowAuthorization>) {
    return this.answer(person, id, async ({ client, clientId, origins, permissions }) => {
      const fresh = {
        ...settings,
        name: settings.name ?? client.name,
        permissions: settings.permissions ?? (permissions.includes('tools') ? ['tools' as const] : permissions),
      };
      const harness = client.posesAs ? `${client.name} (${client.returnsTo})` : client.name;
      const chosen = agentId ?? (await this.agents.add(person, 'oauth', fresh)).id;
      const agent = await this.agents.change(person, chosen, ({ harnesses }) => ({
        harnesses: [...new Set([...harnesses, harness])],
      }));
      if (!permissions.some((asked) => agent.permissions.includes(asked))) {
        const fault = `${client.name} asks for ${permissions.join(', ')}, and this agent would have none of that.`;
        throw invalidField(agentId ? 'agentId' : 'permissions', `${fault} Choose again.`);
      }
      // A client keeps its registration after a revocation, and comes back with it.
      await this.records.keep('Client', clientId, null);
      return (await this.db.create(OauthGrant, { agentId: agent.id, clientId, origins, permissions })).id;
    });
  }

  @Serves(denyAuthorization)
  deny(person: PersonActor, { id }: Input<typeof denyAuthorization>) {
    return this.answer(person, id, async () => null);
  }

  /** The first answer wins, so a second click makes no second agent. */
  private answer(person: PersonActor, id: string, grant: (asked: Asked) => Promise<string | null>) {
    return this.actions.oneAtATime(person.personId, async () => {
      const asked = await this.owned(person, id);
      if (!asked.answered) {
        await this.db.update(OauthAuthorization, { id }, { answered: true, grantId: await grant(asked) });
      }
      return { url: interactionPath(asked.interaction) };
    });
  }

  private async owned({ personId }: PersonActor, id: string): Promise<OauthAuthorization> {
    const found = await this.db.em.findOne(OauthAuthorization, { id, personId, createdAt: { $gte: oldest() } });
    return found ?? notFound('request to connect', 'It may have expired. Connect again from the product.');
  }
}
