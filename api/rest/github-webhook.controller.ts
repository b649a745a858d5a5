import { Controller, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { githubPaths } from '../../proto/github-app.ts';
import { GithubAppEvents } from '../copies/github-app/events.ts';
import { readBody, sendJson } from '../platform/json.ts';

@Controller(githubPaths.webhook)
export class GithubWebhookController {
  constructor(private readonly events: GithubAppEvents) {}

  @Post()
  async receive(@Req() request: Request, @Res() response: Response): Promise<void> {
    await this.events.receive(await readBody(request), request.headers);
    sendJson(response, 202, JSON.stringify({ ok: true }));
  }
}
