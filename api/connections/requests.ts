import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Input, Output } from '../../proto/capability.ts';
import {
  connectionFields,
  requestConnection,
  requestCredential,
  type Scheme,
  secret,
} from '../../proto/connections.ts';
import { consentPath } from '../../proto/consents.ts';
import { Refusal } from '../../proto/errors.ts';
import { Actions } from '../actions/actions.ts';
import { type Answer, type Ask, askedBy } from '../actions/kind.ts';
import { awaiting } from '../actions/views.ts';
import { Agents } from '../agents/agents.ts';
import { Settings } from '../persons/settings.ts';
import type { AgentActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { environment } from '../platform/environment.ts';
import { parseInput } from '../platform/input.ts';
import { Connections } from './connections.ts';
import { credentialPrompt, proposalPrompt, sharePrompt } from './prompts.ts';
import { addressesOf, checked } from './settings.ts';

const proposal = z.object({ fields: connectionFields, needsAdmin: z.boolean() });
const existing = z.object({ connectionId: z.string() });

const entered = z.object({
  secret: z.string('Enter the secret.').pipe(secret.min(1, 'Enter the secret.')),
  username: connectionFields.shape.username,
  clientId: connectionFields.shape.clientId,
});

function credentialIn(fields: Answer<unknown>['fields'], scheme: Scheme) {
  if (scheme === 'none') return {};
  return scheme === 'oauth_code'
    ? parseInput(entered.extend({ secret: secret.optional() }), fields)
    : parseInput(entered, fields);
}

/** With a sign-in, the person's answer goes on at the vendor. */
const nextPage = (id: string, scheme: Scheme): Record<string, string> =>
  scheme === 'oauth_code' ? { continueAt: environment.GRAFT_URL + consentPath(id) } : {};

/** What an agent asks its person for: a new connection, one that they already have, or a new secret. */
@Injectable()
export class ConnectionRequests {
  private readonly askToConnect: Ask<z.infer<typeof proposal>>;
  private readonly askToShare: Ask<z.infer<typeof existing>>;
  private readonly askForSecret: Ask<z.infer<typeof existing>>;

  constructor(
    private readonly settings: Settings,
    private readonly agents: Agents,
    private readonly connections: Connections,
    actions: Actions,
  ) {
    this.askToConnect = actions.define({
      name: 'connection',
      data: proposal,
      onCard: ({ fields, needsAdmin }) => fields.scheme === 'none' && !needsAdmin,
      apply: async (answer) => (answer.choice === 'allow' ? this.connect(answer) : undefined),
    });
    this.askToShare = actions.define({
      name: 'share_connection',
      data: existing,
      onCard: () => true,
      apply: async ({ choice, action, data }) =>
        choice === 'allow' ? this.addToScope(action, data.connectionId) : undefined,
    });
    this.askForSecret = actions.define({
      name: 'credential',
      data: existing,
      apply: async ({ choice, action: { personId }, data: { connectionId }, fields }) => {
        if (choice !== 'allow') return;
        const { scheme } = (await connections.owned({ personId }, connectionId)).settings;
        const credential = credentialIn(fields, scheme);
        if (Object.keys(credential).length > 0) {
          await connections.update({ personId, admin: false }, { id: connectionId, ...credential });
        }
        return { connectionId, ...nextPage(connectionId, scheme) };
      },
    });
  }

  @Serves(requestConnection)
  async propose(
    agent: AgentActor,
    { vendor, ...given }: Input<typeof requestConnection>,
  ): Promise<Output<typeof requestConnection>> {
    const fields = { vendor, ...checked(given) };
    const { origin } = new URL(fields.baseUrl);
    const held = (await this.connections.all(agent.personId)).find(
      (known) =>
        new RegExp(`^${vendor}(-\\d+)?$`).test(known.vendor) && new URL(known.settings.baseUrl).origin === origin,
    );
    if (held && agent.scope.includes(held.id)) return { status: 'connected', connectionId: held.id };
    if (held) {
      const question = {
        subject: held.id,
        concerns: held.id,
        data: { connectionId: held.id },
        prompt: sharePrompt(held),
      };
      return awaiting(await this.askToShare({ ...askedBy(agent), ...question }));
    }
    const privateHosts = await this.settings.hostsToAllow(addressesOf(fields));
    const data = { fields, needsAdmin: privateHosts.length > 0 };
    const prompt = proposalPrompt(fields, privateHosts);
    const waiting = awaiting(
      await this.askToConnect({ ...askedBy(agent), subject: JSON.stringify(fields), data, prompt }),
    );
    const needs = `${privateHosts.join(', ')} is a private or plain http address, which an admin has to allow there.`;
    return data.needsAdmin ? { ...waiting, message: `${waiting.message} ${needs}` } : waiting;
  }

  @Serves(requestCredential)
  async requestCredential(agent: AgentActor, { connectionId }: Input<typeof requestCredential>) {
    const connection = await this.connections.usable(agent, connectionId);
    if (connection.settings.scheme === 'none') {
      throw new Refusal(
        'wrong_state',
        `${connection.vendor} has no secret. The person can give it a scheme under Connections.`,
      );
    }
    const question = {
      subject: connectionId,
      concerns: connectionId,
      data: { connectionId },
      prompt: credentialPrompt(connection),
    };
    return awaiting(await this.askForSecret({ ...askedBy(agent), ...question }));
  }

  /** What a call answers once the vendor has refused to renew its credential: the person is asked to mend it. */
  async afterDeadCredential(agent: AgentActor, { details: { connectionId, cause, sent } }: Refusal) {
    const waiting = await this.requestCredential(agent, { connectionId: String(connectionId) });
    const message = `${cause} ${waiting.message} Once it is allowed, make this same call again.`;
    return { ...waiting, message, ...(Array.isArray(sent) && { sent }) };
  }

  private async connect({ action, data, fields, admin }: Answer<z.infer<typeof proposal>>) {
    const credential = credentialIn(fields, data.fields.scheme);
    const given = { ...data.fields, ...credential, allowHost: fields.allowHost === true };
    const { id } = await this.connections.create({ personId: action.personId, admin }, given);
    return { ...(await this.addToScope(action, id)), ...nextPage(id, given.scheme) };
  }

  private async addToScope(action: Answer<unknown>['action'], connectionId: string) {
    await this.agents.change(action, action.agentId ?? '', ({ scope }) => ({
      scope: [...new Set([...scope, connectionId])],
    }));
    return { connectionId };
  }
}
