import { Injectable } from '@nestjs/common';
import { parseJson } from '../../core/calls/json.ts';
import { contract } from '../../core/calls/sandbox/contract.ts';
import { choiceIn, choicePrompt, moduleIn, modulePrompt } from '../../core/model/author.ts';
import type { Prompt } from '../../core/model/complete.ts';
import { brief } from '../../core/specs/text.ts';
import { isRefusal } from '../../proto/errors.ts';
import { limits, second } from '../../proto/limits.ts';
import type { Connection } from '../connections/entities.ts';
import { Models } from '../usage/models.ts';
import type { Job } from './entities.ts';
import { awaitsModule, Finding, turnOf } from './finding.ts';
import { JobApproval } from './job-approval.ts';
import { JobDocs } from './job-docs.ts';
import { JobRecords } from './job-records.ts';

/** One try of an activity. */
export interface Try {
  attempt: number;
  signal: AbortSignal;
}

/** What the compiler cannot do goes to Graft's model, one turn a step; what the model cannot do, to the agent. */
@Injectable()
export class Authoring {
  constructor(
    private readonly records: JobRecords,
    private readonly approval: JobApproval,
    private readonly finding: Finding,
    private readonly docs: JobDocs,
    private readonly models: Models,
  ) {}

  /** The model has one turn to choose among the candidates. */
  async choose(job: Job, now: Try): Promise<void> {
    if (job.notes.chose) return;
    const candidates = await this.finding.candidatesFor(job);
    const answer = await this.ask(job, choicePrompt(job.goal, candidates), now);
    const choice = answer === undefined ? undefined : choiceIn(answer, candidates);
    const notes = { ...job.notes, chose: true, needsModule: choice === 'module' };
    const operation = typeof choice === 'object' ? choice.operation : undefined;
    const line = choice ? `The model chose ${operation ?? 'to write a module'}.` : 'The model chose no operation.';
    await this.records.record(job.id, { notes, operation, line }, ['running']);
  }

  async write(job: Job, now: Try): Promise<void> {
    if (job.status !== 'running' || !awaitsModule(job)) return;
    const connection = await this.approval.connectionOf(job);
    const notes = await this.withDocs(job, connection);
    const attempts = notes.attempts ?? 0;
    const modelsTurn = (!job.module || notes.byModel) && attempts < limits.model.attempts;
    const prompt = modulePrompt({
      goal: [job.goal, job.operation].filter(Boolean).join('\n'),
      baseUrl: connection.settings.baseUrl,
      docs: notes.docs?.text,
      example: job.example ? parseJson(job.example) : undefined,
      failed: notes.failure && { module: job.module ?? undefined, problem: JSON.stringify(notes.failure) },
    });
    const answer = modelsTurn ? await this.ask(job, prompt, now) : undefined;
    const module = answer && moduleIn(answer.replaceAll('\0', ''));
    if (module) {
      const written = { ...notes, byModel: true, attempts: attempts + 1, failure: undefined };
      const line = `The model wrote a module (attempt ${written.attempts} of ${limits.model.attempts}).`;
      await this.records.record(job.id, { module, notes: written, line }, ['running']);
      return;
    }
    if (answer !== undefined)
      await this.records.record(job.id, { line: `The model wrote no module: ${brief(answer, 300)}` });
    await this.handOver(job, connection, { ...notes, attempts: answer === undefined ? attempts : attempts + 1 });
  }

  private async handOver({ id, module }: Job, { settings }: Connection, notes: Job['notes']): Promise<void> {
    const { failure, docs, byModel } = notes;
    const why = failure ? `${failure.message} Correct it` : `${docs?.line} Write a module for the goal`;
    const report = {
      message: `${why}, then call acquire_continue with it as module. The base URL is ${settings.baseUrl}.`,
      contract,
      // Once is enough for an agent's context.
      docs: docs?.handed ? undefined : docs?.text || undefined,
      module: (byModel && module) || undefined,
      diagnostics: failure?.diagnostics,
      logs: failure?.logs,
      lastReply: failure?.lastReply,
    };
    const handed = { ...notes, docs: docs && { ...docs, handed: true } };
    await this.records.record(
      id,
      { status: 'needs_input', line: 'Asked the agent for a module.', report, notes: handed },
      ['running'],
    );
  }

  /** Docs are read once for each goal. */
  private async withDocs({ id, goal, notes }: Job, connection: Connection): Promise<Job['notes']> {
    if (notes.docs?.goal === goal) return notes;
    const { docs: text, line } = await this.docs.about(connection, goal);
    const read = { ...notes, docs: { goal, text, line } };
    await this.records.record(id, { notes: read, line });
    return read;
  }

  /** The model's answer, or nothing if there is none to be had. A passing fault is thrown, to be tried again. */
  private async ask(job: Job, prompt: Prompt, { attempt, signal }: Try): Promise<string | undefined> {
    try {
      return await this.models.ask({ ...turnOf(job), ...prompt, signal });
    } catch (error) {
      if (!isRefusal(error)) throw error;
      const { retryable, retryAfter = 0 } = error.details;
      const worthWaiting = Number(retryAfter) * second <= limits.model.waitMs;
      if (retryable && worthWaiting && attempt < limits.model.tries) throw error;
      if (error.code !== 'credential_missing') await this.records.record(job.id, { line: brief(error.message, 800) });
    }
  }
}
