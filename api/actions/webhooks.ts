import { Injectable } from '@nestjs/common';
import { getWebhook, removeWebhook, setWebhook, type WebhookFormat } from '../../proto/actions.ts';
import type { Input } from '../../proto/capability.ts';
import { Refusal } from '../../proto/errors.ts';
import { second } from '../../proto/limits.ts';
import { Database } from '../database/database.ts';
import { Settings } from '../persons/settings.ts';
import type { PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { environment } from '../platform/environment.ts';
import { Vault } from '../vault/vault.ts';
import { Action, Webhook } from './entities.ts';
import { actionUrl } from './views.ts';

interface Message {
  text: string;
  url: string;
}

const json = (body: object) => ({ headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) });

// Slack reads these three as markup, by which an agent's words could mention a channel or forge a link.
const slackText = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

const formats: Record<WebhookFormat, (message: Message) => { headers: Record<string, string>; body: string }> = {
  slack: ({ text, url }) => json({ text: `${slackText(text)} <${url}|Open Graft>` }),
  ntfy: ({ text, url }) => ({ headers: { title: 'Graft', click: url }, body: text }),
  json,
};

/** Tells a person, where they chose, that something waits. */
@Injectable()
export class Webhooks {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly settings: Settings,
  ) {}

  @Serves(getWebhook)
  async get({ personId }: PersonActor) {
    const webhook = await this.of(personId);
    return { webhook: webhook && { host: new URL(webhook.url).host, format: webhook.format } };
  }

  @Serves(setWebhook)
  async set({ personId }: PersonActor, { url, format }: Input<typeof setWebhook>) {
    const text = 'Graft will tell you here when something waits for you.';
    await this.post({ url, format }, { text, url: `${environment.GRAFT_URL}/actions` });
    await this.db.em.upsert(Webhook, { personId, url: this.vault.seal(url), format });
    return { ok: true } as const;
  }

  @Serves(removeWebhook)
  async remove({ personId }: PersonActor) {
    await this.db.em.nativeDelete(Webhook, { personId });
    return { ok: true } as const;
  }

  /** Sends a message, if the person has a webhook. */
  async tell(personId: string, message: Message): Promise<void> {
    const webhook = await this.of(personId);
    if (webhook) await this.post(webhook, message);
  }

  async owesAnnouncement(id: string): Promise<boolean> {
    const action = await this.db.em.findOne(Action, { id, announced: false }, { fields: ['personId'] });
    return !!action && (await this.db.em.count(Webhook, { personId: action.personId })) > 0;
  }

  /** Tells of an open action, once. */
  async announce(id: string): Promise<void> {
    const action = await this.db.em.findOne(Action, { id, state: 'open', announced: false });
    if (!action) return;
    await this.tell(action.personId, {
      text: `${action.agentName ?? 'Graft'} asks: ${action.prompt.title}`,
      url: actionUrl(id),
    });
    await this.db.update(Action, { id }, { announced: true });
  }

  private async of(personId: string) {
    const webhook = await this.db.em.findOne(Webhook, { personId });
    return webhook && { url: this.vault.unseal(webhook.url), format: webhook.format };
  }

  private async post(webhook: { url: string; format: WebhookFormat }, message: Message): Promise<void> {
    const url = new URL(webhook.url);
    const egress = await this.settings.egress();
    const { status } = await egress.send({
      method: 'POST',
      url,
      ...formats[webhook.format](message),
      timeoutMs: 4 * second,
    });
    if (status < 300) return;
    const retryable = status === 429 || status >= 500;
    throw new Refusal('vendor_error', `${url.host} answered ${status}. Check the webhook's address.`, { retryable });
  }
}
