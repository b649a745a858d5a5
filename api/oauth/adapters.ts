import { type Adapter, type AdapterFactory, type AdapterPayload, errors } from 'oidc-provider';
import { limits, second } from '../../proto/limits.ts';
import type { OauthGrant } from '../grants/entities.ts';
import { mayRenew, type OauthGrants } from '../grants/grants.ts';
import type { OauthRecords } from '../grants/records.ts';
import { mcpUrl } from './parameters.ts';

const nothing = async () => undefined;

/** Stores nothing. Ending a grant removes all that is the grant's, so no kind needs `revokeByGrantId`. */
const forgetful: Adapter = {
  upsert: nothing,
  find: nothing,
  consume: nothing,
  destroy: nothing,
  findByUid: nothing,
  findByUserCode: nothing,
  revokeByGrantId: nothing,
};

/** Where each of oidc-provider's models is kept. */
export function adapters(records: OauthRecords, grants: OauthGrants): AdapterFactory {
  async function underGrant({ grantId }: AdapterPayload, save: (grant: OauthGrant) => Promise<void>) {
    if (!grantId || !(await grants.holding(grantId, save))) throw new errors.InvalidGrant('the grant has ended');
  }

  const stored = (kind: string): Adapter => ({
    ...forgetful,
    upsert: (id, payload, seconds = 0) => records.save(kind, id, payload, seconds * second),
    find: (id) => records.find(kind, id),
    destroy: (id) => records.remove(kind, id),
  });

  const special: Record<string, Adapter> = {
    // The console's session is the only one, and every request asks for consent anew.
    Session: forgetful,

    Client: {
      ...stored('Client'),
      upsert: (id, payload) => records.save('Client', id, payload, limits.oauth.unusedClientMs),
    },

    ReplayDetection: {
      ...stored('ReplayDetection'),
      async upsert(id, payload, seconds = 0) {
        if (seconds * second > limits.oauth.assertionMs) {
          throw new errors.InvalidRequest('the client assertion expires too far ahead; give it a few minutes');
        }
        await records.save('ReplayDetection', id, payload, seconds * second);
      },
    },

    Grant: {
      ...forgetful,
      async find(id) {
        const standing = await grants.standing(id);
        if (!standing) return;
        const { grant, agent } = standing;
        const scope = grant.permissions.filter((permission) => agent.permissions.includes(permission)).join(' ');
        return { jti: id, accountId: agent.id, clientId: grant.clientId, resources: { [mcpUrl]: scope } };
      },
      destroy: (id) => grants.end(id),
    },

    AuthorizationCode: {
      ...stored('AuthorizationCode'),
      // Two requests can both have found it unused.
      async consume(id) {
        if (!(await records.use('AuthorizationCode', id))) throw new errors.InvalidGrant('the code was used');
      },
    },

    AccessToken: {
      ...forgetful,
      upsert: (id, payload) => underGrant(payload, (grant) => grants.addToken(grant, id)),
      async find(id) {
        const grant = await grants.ofToken(id);
        return grant && { jti: id, grantId: grant.id, clientId: grant.clientId };
      },
      destroy: (id) => grants.revokeToken(id),
    },

    RefreshToken: {
      ...forgetful,
      upsert: (id, payload) => underGrant(payload, () => records.save('RefreshToken', id, payload, null)),
      async find(id) {
        const token = await records.find('RefreshToken', id);
        const grant = (await grants.standing(token?.grantId))?.grant;
        if (!token || !grant) return;
        return { ...token, scope: grant.permissions.join(' '), consumed: !mayRenew(grant, token.rotations ?? 0) };
      },
      async consume(id) {
        const token = await records.find('RefreshToken', id);
        if (token?.grantId) await grants.rotate(token.grantId, token.rotations ?? 0);
        await records.keep('RefreshToken', id, limits.oauth.retiredTokenMs);
      },
    },
  };

  return (kind) => special[kind] ?? stored(kind);
}
