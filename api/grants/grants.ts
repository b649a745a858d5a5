import { Injectable } from '@nestjs/common';
import { limits } from '../../proto/limits.ts';
import { Agent, Token } from '../agents/entities.ts';
import { traceOf } from '../agents/tokens.ts';
import { Database } from '../database/database.ts';
import { Notices } from '../database/notices.ts';
import { Sweeps } from '../database/sweeps.ts';
import { Person } from '../persons/entities.ts';
import { sha256 } from '../vault/cipher.ts';
import { isTrusted } from './clients.ts';
import { OauthGrant } from './entities.ts';

/** Those of revoked agents, and those whose client never came for its tokens. */
const DELETE_IDLE = `
  delete from oauth_grant where agent_id in (select id from agent where revoked_at is not null)
    or (created_at < ? and not exists (select from oauth_record where grant_id = oauth_grant.id))`;

/** A refresh token is good while it is the current one, and briefly after, for a second window that also held it. */
export function mayRenew({ rotations, rotatedAt }: OauthGrant, tokenNumber: number): boolean {
  const justRotated = !!rotatedAt && Date.now() - rotatedAt.getTime() < limits.oauth.repeatMs;
  return tokenNumber === rotations || (tokenNumber === rotations - 1 && justRotated);
}

/** Grants and their access tokens. */
@Injectable()
export class OauthGrants {
  constructor(
    private readonly db: Database,
    private readonly notices: Notices,
    sweeps: Sweeps,
  ) {
    sweeps.add('oauth grants', async () => {
      await db.em.nativeDelete(Token, { expiresAt: { $lt: new Date() } });
      await db.em.execute(DELETE_IDLE, [new Date(Date.now() - limits.oauth.consentMs)]);
    });
  }

  /** The grant and its agent, unless the grant has ended, the agent is revoked or its person is disabled. */
  async standing(id: string | null | undefined): Promise<{ grant: OauthGrant; agent: Agent } | undefined> {
    const grant = id && (await this.db.em.findOne(OauthGrant, id));
    const agent = grant && (await this.db.em.findOne(Agent, { id: grant.agentId, revokedAt: null }));
    return agent && (await this.db.em.count(Person, { id: agent.personId, disabled: false }))
      ? { grant, agent }
      : undefined;
  }

  /** Runs `work` while the grant cannot end, and tells whether it still stood. */
  holding(id: string, work: (grant: OauthGrant) => Promise<unknown>): Promise<boolean> {
    return this.db.exclusively(`grant:${id}`, async () => {
      const grant = await this.db.em.findOne(OauthGrant, id);
      if (grant) await work(grant);
      return !!grant;
    });
  }

  async addToken({ id, agentId, origins, permissions }: OauthGrant, token: string): Promise<void> {
    await this.db.create(Token, {
      ...traceOf(token),
      agentId,
      grantId: id,
      permissions,
      trusted: isTrusted(origins),
      expiresAt: new Date(Date.now() + limits.oauth.accessTokenMs),
    });
  }

  async ofToken(token: string): Promise<OauthGrant | undefined> {
    const row = await this.db.em.findOne(Token, sha256(token));
    return (await this.standing(row?.grantId))?.grant;
  }

  async revokeToken(token: string): Promise<void> {
    const grant = await this.ofToken(token);
    if (!grant) return;
    await this.db.em.nativeDelete(Token, sha256(token));
    await this.notices.send(`agent:${grant.agentId}`);
  }

  /** Retires this refresh token, if it is the current one. A repeat does not prolong its own grace. */
  async rotate(id: string, tokenNumber: number): Promise<void> {
    const next = { rotations: tokenNumber + 1, rotatedAt: new Date() };
    await this.db.update(OauthGrant, { id, rotations: tokenNumber }, next);
  }

  /** Ends the grant, its tokens and their streams. The agent stays. */
  async end(id: string): Promise<void> {
    await this.holding(id, async ({ agentId }) => {
      await this.db.em.nativeDelete(OauthGrant, id);
      await this.db.em.nativeDelete(Token, { grantId: id });
      await this.notices.send(`agent:${agentId}`);
    });
  }
}
