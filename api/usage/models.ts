import { Injectable } from '@nestjs/common';
import { Egress } from '../../core/egress/egress.ts';
import { targetOf } from '../../core/egress/policy.ts';
import { type Completion, complete, mostCostOf, type Prompt } from '../../core/model/complete.ts';
import { type Endpoint, endpointOf } from '../../core/model/endpoint.ts';
import type { Input } from '../../proto/capability.ts';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { getModel, removeModel, setModel } from '../../proto/models.ts';
import { Database } from '../database/database.ts';
import { Settings } from '../persons/settings.ts';
import type { PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { Vault } from '../vault/vault.ts';
import { OwnModel, type Purpose, Spend } from './entities.ts';
import { operatorModel } from './operator-model.ts';
import { Plans } from './plans.ts';

/** Whose turn it is, and what for. */
export interface Turn {
  personId: string;
  purpose: Purpose;
  /** The job's or the sync's id. */
  subject: string;
}

const OWN_KEY = 'Add a key of your own under Settings → Model';
const shown = ({ provider, model, baseUrl }: Endpoint) => ({ provider, model, baseUrl });

/** Graft's model: the person's own if they set one, else the operator's as far as their plan goes. */
@Injectable()
export class Models {
  private readonly operator = operatorModel();

  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly settings: Settings,
    private readonly plans: Plans,
  ) {}

  @Serves(getModel)
  async get({ personId }: PersonActor) {
    const own = await this.own(personId);
    return {
      own: own ? shown(own) : null,
      operator: this.operator ? { provider: this.operator.provider, model: this.operator.model } : null,
      plan: await this.plans.of(personId),
      spend: await this.plans.spend(personId),
    };
  }

  @Serves(setModel)
  async set({ personId }: PersonActor, choice: Input<typeof setModel>) {
    const endpoint = endpointOf(choice);
    const ping = { system: 'Answer in one word.', prompt: 'ping', maxOutputTokens: 16 };
    await complete(await this.settings.egress(), endpoint, { ...ping, timeoutMs: limits.egress.replyMs });
    await this.db.em.upsert(OwnModel, { personId, ...shown(endpoint), key: this.vault.seal(endpoint.key ?? '') });
    return shown(endpoint);
  }

  @Serves(removeModel)
  async remove({ personId }: PersonActor) {
    await this.db.em.nativeDelete(OwnModel, { personId });
    return { ok: true } as const;
  }

  /** Why no model would take this turn, if none would. */
  async refusalFor(turn: Turn): Promise<Refusal | undefined> {
    const payer = await this.payerOf(turn);
    return payer instanceof Refusal ? payer : undefined;
  }

  /** One turn, sent once and recorded. A failure's `details` say whether and when to try again. */
  async ask(turn: Turn & Prompt): Promise<string> {
    const { personId, purpose, subject } = turn;
    // Set aside first, so that turns which run together cannot pass the cap together.
    const { id, endpoint, ownKey } = await this.db.exclusively(`spend:${personId}`, async () => {
      const payer = await this.payerOf(turn);
      if (payer instanceof Refusal) throw payer;
      const { endpoint, ownKey } = payer;
      const costUsd = await mostCostOf(endpoint, turn);
      const { id } = await this.db.create(Spend, {
        personId,
        purpose,
        subject,
        ownKey,
        model: endpoint.model,
        costUsd,
      });
      return { id, ...payer };
    });
    const { text, whole, ...spent } = await this.send(endpoint, ownKey, turn).catch(async (error: unknown) => {
      await this.db.em.nativeDelete(Spend, { id });
      throw error;
    });
    await this.db.update(Spend, { id }, spent);
    if (whole) return text;
    throw new Refusal('model_failed', "The model's answer was cut short. Ask for something smaller.");
  }

  private async send(endpoint: Endpoint, ownKey: boolean, prompt: Prompt): Promise<Completion> {
    const guard = await this.settings.egress();
    if (ownKey) return complete(guard, endpoint, prompt);
    // The operator's own address needs no allowance, which would open it to every person.
    const { hostname, port } = targetOf(new URL(endpoint.baseUrl));
    const egress = new Egress({ ...guard.policy, allowedHosts: [`${hostname}:${port}`] });
    return complete(egress, endpoint, prompt).finally(() => egress.close());
  }

  private async payerOf({
    personId,
    purpose,
    subject,
  }: Turn): Promise<{ endpoint: Endpoint; ownKey: boolean } | Refusal> {
    const own = await this.own(personId);
    if (own) return { endpoint: own, ownKey: true };
    if (!this.operator) return new Refusal('credential_missing', `No model is set. ${OWN_KEY}.`);
    const beyondPlan = (why: string) => new Refusal('limit_reached', `${why}. ${OWN_KEY}, or ask the admin for more.`);
    if ((await this.plans.of(personId)).plan === 'free') {
      const earlier = { personId, ownKey: false, purpose, subject: { $ne: subject } };
      const first = purpose === 'resolve' && (await this.db.em.count(Spend, earlier)) === 0;
      if (!first) return beyondPlan('The Free plan has a model for your first conflict only');
    }
    const { usedUsd, limitUsd } = await this.plans.spend(personId);
    if (usedUsd >= limitUsd) return beyondPlan(`This month's $${limitUsd} on the operator's model is spent`);
    return { endpoint: this.operator, ownKey: false };
  }

  private async own(personId: string): Promise<Endpoint | undefined> {
    const row = await this.db.em.findOne(OwnModel, { personId });
    return row ? { ...shown(row), key: this.vault.unseal(row.key) || undefined } : undefined;
  }
}
