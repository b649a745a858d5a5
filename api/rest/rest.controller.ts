import { All, Controller, Get, Req, Res, UseGuards } from '@nestjs/common';
import type { Request, Response } from 'express';
import { jsonObject } from '../../proto/capability.ts';
import { AgentCalls } from '../agents/agent-calls.ts';
import { Browsers, isChange } from '../persons/browsers.ts';
import { Capabilities } from '../platform/capabilities.ts';
import { notFound, parseInput } from '../platform/input.ts';
import { readJson, sendJson } from '../platform/json.ts';
import { BearerGuard, isAgent } from './bearer.ts';
import { describeApi } from './openapi.ts';
import { REST_ROOT, routeFinder } from './routes.ts';

/** The REST door: every capability, at its route. */
@Controller(REST_ROOT)
export class RestController {
  private findRoute?: ReturnType<typeof routeFinder>;
  private description?: string;

  constructor(
    private readonly capabilities: Capabilities,
    private readonly agentCalls: AgentCalls,
    private readonly browsers: Browsers,
  ) {}

  @Get('openapi.json')
  describe(@Res() response: Response): void {
    this.description ??= JSON.stringify(describeApi(this.capabilities.all()));
    sendJson(response, 200, this.description);
  }

  @All('{*path}')
  @UseGuards(BearerGuard)
  async call(@Req() request: Request, @Res() response: Response): Promise<void> {
    this.findRoute ??= routeFinder(this.capabilities.all());
    const { capability, parameters } =
      this.findRoute(request.method, request.path) ?? notFound('route', `${REST_ROOT}/openapi.json lists them.`);
    // The query is for reads alone, so that no secret is ever taken from an address.
    const given = request.method === 'GET' ? request.query : parseInput(jsonObject, (await readJson(request)) ?? {});
    const input = { ...given, ...parameters };
    const result = isAgent(request.user)
      ? await this.agentCalls.call(request.user, capability, input)
      : await this.browsers.call(request, capability.name, input, isChange(request) ? {} : undefined);
    sendJson(response, 200, JSON.stringify(result));
  }
}
