import { type ExecutionContext, Injectable } from '@nestjs/common';
import { AuthGuard, PassportStrategy } from '@nestjs/passport';
import type { Request } from 'express';
import { Strategy } from 'passport-http-bearer';
import { Authority } from '../agents/authority.ts';
import { bearerToken } from '../agents/tokens.ts';
import type { AgentActor } from '../platform/actor.ts';

@Injectable()
export class BearerStrategy extends PassportStrategy(Strategy) {
  constructor(private readonly authority: Authority) {
    super();
  }

  validate(token: string): Promise<AgentActor> {
    return this.authority.of(token, 'rest');
  }
}

/** A request with a token is that agent's, whatever cookie comes with it. One without is a browser's. */
@Injectable()
export class BearerGuard extends AuthGuard('bearer') {
  override canActivate(context: ExecutionContext) {
    const { headers } = context.switchToHttp().getRequest<Request>();
    if (headers.authorization === undefined) return true;
    headers.authorization = `Bearer ${bearerToken(headers.authorization)}`;
    return super.canActivate(context);
  }
}

export const isAgent = (user: Express.User | undefined): user is AgentActor => !!user && 'agentId' in user;
