import { Controller, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { COPY_WEBHOOKS, Watching } from '../copies/watching.ts';
import { readBody, sendJson } from '../platform/json.ts';

/** Stands apart from the capabilities, since its caller is known by a signature over the body's very bytes. */
@Controller(COPY_WEBHOOKS)
export class CopyWebhooksController {
  constructor(private readonly watching: Watching) {}

  @Post(':id')
  async receive(@Param('id') id: string, @Req() request: Request, @Res() response: Response): Promise<void> {
    await this.watching.receive(id, await readBody(request), request.headers);
    sendJson(response, 202, JSON.stringify({ ok: true }));
  }
}
