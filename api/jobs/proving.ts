import { Injectable } from '@nestjs/common';
import { classify } from '../../core/calls/classify.ts';
import { parseJson } from '../../core/calls/json.ts';
import { prepare } from '../../core/calls/prepare.ts';
import { readReply } from '../../core/calls/reply.ts';
import { showRequest } from '../../core/calls/request.ts';
import { isHtml } from '../../core/specs/document.ts';
import type { Operation } from '../../core/specs/operation.ts';
import { isRefusal, Refusal } from '../../proto/errors.ts';
import type { Connection } from '../connections/entities.ts';
import { Operations } from '../connections/operations.ts';
import { Vendors } from '../connections/vendors.ts';
import type { Draft, Job } from './entities.ts';
import { JobApproval } from './job-approval.ts';
import { JobRecords } from './job-records.ts';

export const proofLines = {
  called: 'Called it for real, and the vendor answered.',
  dry_run: 'Built its request without sending it, as it writes.',
  none: 'Not tried: it needs input, and no example was given.',
};

/** A read is called for real; a write is built and shown, never sent. */
@Injectable()
export class Proving {
  constructor(
    private readonly records: JobRecords,
    private readonly approval: JobApproval,
    private readonly operations: Operations,
    private readonly vendors: Vendors,
  ) {}

  /** Tells whether the draft is ready to publish. With an example that does not fit, the job asks for another. */
  async prove(job: Job, signal: AbortSignal): Promise<boolean> {
    const { id, draft, example, agentId } = job;
    if (draft?.definition.kind !== 'compiled' || job.status !== 'running') return false;
    const connection = await this.approval.connectionOf(job);
    const { operation } = draft.definition;
    try {
      const proven = await this.tryOperation(connection, operation, example ? parseJson(example) : undefined, signal);
      return await this.records.record(id, { draft: { ...draft, ...proven }, line: proofLines[proven.proof] });
    } catch (error) {
      if (isRefusal(error, 'vendor_error')) {
        const retryable = error.details.status === 429;
        throw new Refusal('proof_failed', `The proof failed, so nothing was published. ${error.message}`, {
          ...error.details,
          retryable,
        });
      }
      if (!isRefusal(error, 'invalid_input') || !agentId) throw error;
      const message = `The example does not fit. ${error.message} Call acquire_continue with another example.`;
      const report = { message, inputSchema: { ...operation.inputSchema } };
      await this.records.record(id, {
        status: 'needs_input',
        operation: operation.key,
        line: 'The example does not fit.',
        report,
      });
      return false;
    }
  }

  async tryOperation(connection: Connection, operation: Operation, example: unknown, signal?: AbortSignal) {
    if (!example && operation.inputSchema.required?.length) return { proof: 'none' } satisfies Partial<Draft>;
    const request = prepare(operation)(example ?? {}, connection.settings.baseUrl);
    const routes = await this.operations.rivalsOf(connection, operation);
    const { effect } = classify(request, { operation, routes, reclassified: connection.reclassified });
    if (effect !== 'read') return { proof: 'dry_run', request: showRequest(request) } satisfies Partial<Draft>;
    const vendor = await this.vendors.of(connection);
    const { data } = readReply(await vendor.send(request, effect, { signal }), operation);
    // A sign-in page, or a web app that answers every path, comes under a 200.
    if (request.headers.accept?.endsWith('json') && typeof data === 'string' && isHtml(data)) {
      const next = "Check the connection's base URL and secret.";
      throw new Refusal('vendor_error', `${request.url.pathname} answered with an HTML page instead of JSON. ${next}`);
    }
    return { proof: 'called' } satisfies Partial<Draft>;
  }
}
