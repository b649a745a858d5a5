import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { isSigned } from '../../../core/forges/signature.ts';
import { parseRepo } from '../../../core/git/address.ts';
import { Refusal } from '../../../proto/errors.ts';
import { Database } from '../../database/database.ts';
import { Copy } from '../entities.ts';
import { Watching } from '../watching.ts';
import { GithubAccount } from './entities.ts';
import { GithubAppTokens } from './tokens.ts';

const eventSchema = z
  .object({
    action: z.string(),
    sender: z.object({ id: z.number() }),
    repository: z.object({ full_name: z.string() }),
  })
  .partial()
  .catch({});

/** The app's webhook. An event only has copies looked at sooner, or ends what a user revoked. */
@Injectable()
export class GithubAppEvents {
  constructor(
    private readonly db: Database,
    private readonly tokens: GithubAppTokens,
    private readonly watching: Watching,
  ) {}

  async receive(body: Buffer, headers: Record<string, unknown>): Promise<void> {
    const app = await this.tokens.app();
    const secret = app?.keys.webhook_secret;
    if (!secret || !isSigned(body, headers, secret)) {
      throw new Refusal('unauthenticated', "The signature is not that of this Graft's GitHub app.");
    }
    const { action, sender, repository } = eventSchema.parse(await new Response(String(body)).json().catch(() => ({})));
    if (headers['x-github-event'] === 'github_app_authorization' && action === 'revoked' && sender) {
      await this.db.em.nativeDelete(GithubAccount, { userId: sender.id });
    }
    if (!repository) return;
    const { key, url } = parseRepo(`${app.baseUrl}/${repository.full_name}`);
    const upstream = { $in: [url, url.replace(/\.git$/, '')] };
    const copies = await this.db.em.find(Copy, { paused: false, $or: [{ repoKey: key }, { upstream }] });
    for (const copy of copies) this.watching.prompt(copy);
  }
}
