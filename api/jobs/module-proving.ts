import { Injectable } from '@nestjs/common';
import { type JsonObject, parseJson } from '../../core/calls/json.ts';
import { readReply } from '../../core/calls/reply.ts';
import { moduleFailed } from '../../core/calls/sandbox/sandbox.ts';
import { describeModule, effectOfModule } from '../../core/specs/module.ts';
import { brief } from '../../core/specs/text.ts';
import { type ErrorCode, isRefusal } from '../../proto/errors.ts';
import { moduleFailure } from '../../proto/jobs.ts';
import { Vendors } from '../connections/vendors.ts';
import { inputFor } from '../toolbox/module-calls.ts';
import { Modules, type Trial } from '../toolbox/modules.ts';
import type { Draft, Job } from './entities.ts';
import { awaitsModule } from './finding.ts';
import { JobApproval } from './job-approval.ts';
import { JobRecords } from './job-records.ts';
import { proofLines } from './proving.ts';

/** What a module's author can mend. Any other refusal is the network's or the connection's. */
const AUTHORS_FAULTS: ErrorCode[] = ['module_failed', 'invalid_input', 'vendor_error', 'address_refused', 'too_large'];

/** The gate for a module, whoever wrote it: it has to load, and then to run on its example. */
@Injectable()
export class ModuleProving {
  constructor(
    private readonly records: JobRecords,
    private readonly approval: JobApproval,
    private readonly vendors: Vendors,
    private readonly modules: Modules,
  ) {}

  /** Tells whether the module is ready to publish. If not, the job keeps the diagnostics for its author. */
  async prove(job: Job): Promise<boolean> {
    if (job.status !== 'running' || awaitsModule(job)) return false;
    try {
      const draft = await this.draftOf(job, job.module ?? '');
      return await this.records.record(job.id, { draft, line: `Checked the module. ${proofLines[draft.proof]}` });
    } catch (error) {
      if (!isRefusal(error, ...AUTHORS_FAULTS)) throw error;
      const message = error.code === 'invalid_input' ? `The example does not fit: ${error.message}` : error.message;
      const failure = moduleFailure.parse({ diagnostics: [{ message }], ...error.details, message });
      await this.records.record(job.id, { notes: { ...job.notes, failure }, line: brief(message, 300) });
      return false;
    }
  }

  private async draftOf(job: Job, source: string): Promise<Draft & Required<Pick<Draft, 'proof'>>> {
    const connection = await this.approval.connectionOf(job);
    const code = { owner: job.agentId ?? job.personId, source };
    const declared = await this.modules.check(connection, code);
    const example = job.example ? (parseJson(job.example) as JsonObject) : declared.example;
    const outside = describeModule(declared, job.goal, example);

    let trial: Trial | undefined;
    if (example || !outside.inputSchema.required) {
      const ground = await this.modules.groundOf(connection, await this.vendors.of(connection));
      trial = await this.modules.trial(ground, code, inputFor(outside, example ?? {}));
    }
    // A module that hands back the vendor's error as its result has not worked.
    if (trial?.ended === 'returned' && trial.lastReply) readReply(trial.lastReply);
    // An agent answers for its own module; a model's has to show that it reaches the vendor.
    if (job.notes.byModel && trial?.ended !== 'held' && !trial?.lastReply) {
      throw moduleFailed([{ message: 'Its proof made no request. Export an `example` with which it calls the API.' }]);
    }

    const held = trial?.ended === 'held' ? trial : undefined;
    const effect = effectOfModule(source, trial && (held?.effect ?? 'read'));
    return {
      definition: { kind: 'module', module: { source, ...outside, effect } },
      author: job.notes.byModel ? 'model' : 'agent',
      proof: held ? 'dry_run' : trial ? 'called' : 'none',
      request: held?.request,
    };
  }
}
