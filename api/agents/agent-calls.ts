import { Injectable } from '@nestjs/common';
import type { Capability } from '../../proto/capability.ts';
import type { Door } from '../../proto/uses.ts';
import type { AgentActor } from '../platform/actor.ts';
import { Capabilities } from '../platform/capabilities.ts';
import { asRefusal } from '../platform/faults.ts';
import { log } from '../platform/log.ts';
import { Uses } from '../usage/uses.ts';
import { Authority } from './authority.ts';

/** An agent's call, whichever door it came by: permission, input, rate, the work, and the log. */
@Injectable()
export class AgentCalls {
  /** Told of every call, while metrics are on. */
  observe?: (door: Door, result: string, ms: number) => void;

  constructor(
    private readonly capabilities: Capabilities,
    private readonly authority: Authority,
    private readonly uses: Uses,
  ) {}

  call(actor: AgentActor, capability: Capability, input: unknown): Promise<unknown> {
    return this.logged(actor, capability.name, async () => {
      const run = this.capabilities.prepare(actor, capability.name, input);
      if (capability.effect !== 'read' && !capability.delegates) await this.authority.admitChange(actor);
      return run();
    });
  }

  /** Logs work done for an agent. Whatever goes wrong is thrown as a refusal. */
  async logged<T>(actor: AgentActor, action: string, work: () => Promise<T>): Promise<T> {
    actor.use.action = action;
    const began = performance.now();
    let result = 'ok';
    try {
      return await work();
    } catch (error) {
      const refusal = asRefusal(error);
      result = refusal.code;
      throw refusal;
    } finally {
      this.observe?.(actor.use.door, result, performance.now() - began);
      // The change has been made, so its result goes out even if the log's table cannot take the line.
      const written = this.uses.record(actor, result);
      if (written)
        await written.catch((err) => log.error({ err, token: actor.token, ...actor.use, result }, 'Unlogged change'));
    }
  }
}
