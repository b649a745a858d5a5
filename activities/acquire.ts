import { Injectable } from '@nestjs/common';
import { Context } from '@temporalio/activity';
import { SpecReadings } from '../api/connections/spec-readings.ts';
import { Authoring, type Try } from '../api/jobs/authoring.ts';
import { Finding, type Found } from '../api/jobs/finding.ts';
import { JobApproval } from '../api/jobs/job-approval.ts';
import { JobRecords } from '../api/jobs/job-records.ts';
import { ModuleProving } from '../api/jobs/module-proving.ts';
import { Proving } from '../api/jobs/proving.ts';
import { Publishing } from '../api/jobs/publishing.ts';
import { Refusal } from '../proto/errors.ts';
import { limits } from '../proto/limits.ts';

function thisTry(): Try {
  const { info, cancellationSignal } = Context.current();
  return { attempt: info.attempt, signal: cancellationSignal };
}

@Injectable()
export class AcquireActivities {
  constructor(
    private readonly records: JobRecords,
    private readonly approval: JobApproval,
    private readonly readings: SpecReadings,
    private readonly finding: Finding,
    private readonly authoring: Authoring,
    private readonly proving: Proving,
    private readonly moduleProving: ModuleProving,
    private readonly publishing: Publishing,
  ) {}

  async waitsForBuildApproval(id: string): Promise<boolean> {
    return this.approval.waits(await this.records.open(id));
  }

  async findOperation(id: string): Promise<Found> {
    return this.finding.find(await this.records.open(id));
  }

  async awaitSpec(id: string): Promise<void> {
    const { connectionId } = await this.records.open(id);
    await this.records.record(id, { line: 'Reading the spec.' });
    await this.readings.settled(connectionId);
  }

  /** How long the job still waits for its agent; 0 once it has its answer. */
  async inputTimeLeft(id: string): Promise<number> {
    const { status, changedAt } = await this.records.open(id);
    if (status !== 'needs_input') return 0;
    const left = Number(changedAt) + limits.jobs.inputMs - Date.now();
    if (left <= 0) throw new Refusal('wrong_state', 'The job waited a day for input. Call acquire again.');
    return left;
  }

  async proveTool(id: string): Promise<boolean> {
    return this.proving.prove(await this.records.open(id), Context.current().cancellationSignal);
  }

  async chooseOperation(id: string): Promise<void> {
    await this.authoring.choose(await this.records.open(id), thisTry());
  }

  async writeModule(id: string): Promise<void> {
    await this.authoring.write(await this.records.open(id), thisTry());
  }

  async proveModule(id: string): Promise<boolean> {
    return this.moduleProving.prove(await this.records.open(id));
  }

  async publishTool(id: string): Promise<void> {
    await this.publishing.publish(await this.records.open(id));
  }

  failJob(id: string, code: string, message: string): Promise<void> {
    return this.records.fail(id, code, message);
  }
}
