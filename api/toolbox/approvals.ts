import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type Classified, hashRequest, showRequest, type VendorRequest } from '../../core/calls/request.ts';
import type { Input } from '../../proto/capability.ts';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { listApprovals, withdrawApproval } from '../../proto/toolbox.ts';
import type { WorkflowRef } from '../../proto/workflows.ts';
import { Actions } from '../actions/actions.ts';
import type { Action } from '../actions/entities.ts';
import { type Ask, type Asker, askedBy } from '../actions/kind.ts';
import { Agents } from '../agents/agents.ts';
import { Connections } from '../connections/connections.ts';
import type { Connection } from '../connections/entities.ts';
import { Database } from '../database/database.ts';
import { Sweeps } from '../database/sweeps.ts';
import type { PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { notFound } from '../platform/input.ts';
import { Approval } from './entities.ts';
import { buildPrompt, writePrompt } from './prompts.ts';

const BUILD = 'build';

const asked = z.object({
  connectionId: z.string(),
  subject: z.string(),
  tool: z.string().optional(),
  requestHash: z.string().optional(),
});

export interface Write extends Classified {
  request: VendorRequest;
  /** The tool that sends it. */
  tool: string;
  /** No standing approval is offered or used: the code that sends it is a one-off. */
  onceOnly?: true;
}

const denied = (what: string) =>
  new Refusal('denied', `The person denied ${what}. That stands until they withdraw it under the agent's Approvals.`);

/** An unspent `once` lapses as its action would have. */
const lapsed = () => ({ choice: 'once' as const, createdAt: { $lt: new Date(Date.now() - limits.actions.expiryMs) } });

/** The person's answers on building and on writes. Each check gives the action to wait for, or nothing to go ahead. */
@Injectable()
export class Approvals {
  private readonly askToBuild: Ask<z.infer<typeof asked>>;
  private readonly askToWrite: Ask<z.infer<typeof asked>>;

  constructor(
    private readonly db: Database,
    private readonly actions: Actions,
    private readonly agents: Agents,
    private readonly connections: Connections,
    sweeps: Sweeps,
  ) {
    const define = (name: string) =>
      actions.define({
        name,
        data: asked,
        onCard: () => true,
        apply: async ({ action: { personId, agentId }, data: { requestHash, ...about }, choice }) => {
          const standing = { personId, agentId: agentId ?? '', ...about };
          if (choice !== 'once') await db.em.nativeDelete(Approval, standing);
          await db.create(Approval, { ...standing, choice, requestHash: choice === 'once' ? requestHash : null });
        },
      });
    this.askToBuild = define('build');
    this.askToWrite = define('write');
    sweeps.add('approvals', () => db.em.nativeDelete(Approval, lapsed()));
  }

  /** Once for each agent and connection. */
  checkBuild(agent: Asker, connection: Connection, goal: string, waiter?: WorkflowRef): Promise<Action | undefined> {
    const data = { connectionId: connection.id, subject: BUILD };
    return this.allowedOrAsked(
      agent,
      async () => {
        const answer = await this.db.em.findOne(Approval, { agentId: agent.agentId, ...data });
        if (answer?.choice === 'deny') throw denied(`building tools on ${connection.vendor}`);
        return !!answer;
      },
      () =>
        this.askToBuild({
          ...askedBy(agent),
          subject: connection.id,
          concerns: connection.id,
          data,
          waiter,
          prompt: buildPrompt(connection, goal),
        }),
    );
  }

  /** For a job that is past its asking. */
  async requireBuild(agentId: string, { id: connectionId, vendor }: Connection): Promise<void> {
    if (await this.db.em.count(Approval, { agentId, connectionId, subject: BUILD, choice: 'allow' })) return;
    throw new Refusal('denied', `The person withdrew the build approval on ${vendor}. Call acquire to ask anew.`);
  }

  /** Going ahead spends a `once`, so the caller sends the request then, and one time only. */
  checkWrite(agent: Asker, connection: Connection, write: Write): Promise<Action | undefined> {
    const { identity, tool, request, onceOnly } = write;
    const about = { connectionId: connection.id, subject: identity };
    return this.allowedOrAsked(
      agent,
      async () => {
        const answers = await this.db.em.find(Approval, { agentId: agent.agentId, ...about, $not: lapsed() });
        // A denial holds whichever tool sends that write.
        if (answers.some(({ choice }) => choice === 'deny')) throw denied(`${identity} on ${connection.vendor}`);
        if (!onceOnly && answers.some((answer) => answer.choice === 'allow' && answer.tool === tool)) return true;
        const hash = hashRequest(request);
        const once = answers.find(({ requestHash }) => requestHash === hash);
        return !!once && (await this.db.em.nativeDelete(Approval, { id: once.id })) > 0;
      },
      () => {
        const data = { ...about, tool, requestHash: hashRequest(request) };
        const prompt = writePrompt(connection, write, showRequest(request));
        return this.askToWrite({
          ...askedBy(agent),
          subject: JSON.stringify(data),
          concerns: connection.id,
          data,
          prompt,
        });
      },
    );
  }

  @Serves(listApprovals)
  async list(person: PersonActor, { id }: Input<typeof listApprovals>) {
    await this.agents.owned(person, id);
    const approvals = await this.db.em.find(
      Approval,
      { agentId: id, $not: lapsed() },
      { orderBy: { createdAt: 'desc' } },
    );
    const connections = await this.connections.byId(person.personId);
    return {
      items: approvals.map(({ id, connectionId, subject, tool, choice, createdAt }) => ({
        id,
        subject,
        choice,
        tool: tool ?? null,
        vendor: connections.get(connectionId)?.vendor ?? '',
        createdAt: createdAt.toISOString(),
      })),
    };
  }

  @Serves(withdrawApproval)
  async withdraw({ personId }: PersonActor, { id }: Input<typeof withdrawApproval>) {
    if (!(await this.db.em.nativeDelete(Approval, { id, personId }))) notFound('approval');
    return { ok: true } as const;
  }

  /** Looks again under the person's lock before asking, so that an answer given this moment is not asked for twice. */
  private async allowedOrAsked(agent: Asker, allowed: () => Promise<boolean>, ask: () => Promise<Action>) {
    if (await allowed()) return;
    return this.actions.oneAtATime(agent.personId, async () => ((await allowed()) ? undefined : ask()));
  }
}
