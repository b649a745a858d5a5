import { Injectable } from '@nestjs/common';
import { Context } from '@temporalio/activity';
import { SpecReadings } from '../api/connections/spec-readings.ts';

@Injectable()
export class ReadSpecActivities {
  constructor(private readonly readings: SpecReadings) {}

  dueReading(connectionId: string): Promise<number | null> {
    return this.readings.due(connectionId);
  }

  readAndStoreSpec(connectionId: string, reading: number): Promise<void> {
    const { attempt, retryPolicy } = Context.current().info;
    return this.readings.read(connectionId, reading, attempt === retryPolicy?.maximumAttempts);
  }

  failReading(connectionId: string, reading: number, problem: string): Promise<void> {
    return this.readings.fail(connectionId, problem, reading);
  }
}
