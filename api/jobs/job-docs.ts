import { Injectable } from '@nestjs/common';
import { classify, knownOf } from '../../core/calls/classify.ts';
import { docsOf } from '../../core/specs/docs/operations.ts';
import { search } from '../../core/specs/search/search.ts';
import { isRefusal } from '../../proto/errors.ts';
import type { Connection, Spec } from '../connections/entities.ts';
import { Operations } from '../connections/operations.ts';
import { SpecReadings } from '../connections/spec-readings.ts';
import { Vendors } from '../connections/vendors.ts';

/** What the author of a module is given to read: the vendor's prose, and the nearest operations of its spec. */
@Injectable()
export class JobDocs {
  constructor(
    private readonly readings: SpecReadings,
    private readonly operations: Operations,
    private readonly vendors: Vendors,
  ) {}

  /** `line` says what was read, or why nothing was. */
  async about(connection: Connection, goal: string): Promise<{ docs: string; line: string }> {
    const spec = await this.readings.of(connection.id);
    const fromSpec = spec.edition ? await this.fromSpec(connection, spec, goal) : '';
    const { docsUrl } = connection.settings;
    if (!docsUrl) return { docs: fromSpec, line: spec.edition ? 'Read the nearest operations.' : (spec.problem ?? '') };
    try {
      const { text, urls } = await this.fromProse(connection, docsUrl, goal);
      return { docs: fromSpec + text, line: `Read ${urls.join(', ')}.` };
    } catch (error) {
      // The author may know the API without them.
      if (!isRefusal(error)) throw error;
      return { docs: fromSpec, line: `The docs could not be read: ${error.message}` };
    }
  }

  private async fromSpec({ settings }: Connection, spec: Spec, goal: string): Promise<string> {
    const { candidates } = search(await this.operations.indexOf(spec), goal);
    const found = await Promise.all(candidates.map(({ operation }) => this.operations.named(spec, operation)));
    return docsOf(
      found.filter((operation) => operation !== undefined),
      settings.baseUrl,
    );
  }

  private async fromProse(connection: Connection, docsUrl: string, goal: string) {
    const { readDocs } = await import('../../core/specs/docs/docs.ts');
    const known = knownOf(connection.settings.baseUrl, [], connection.reclassified);
    const vendor = await this.vendors.of(connection);
    // On the vendor's own host a link would carry the credential, so one that acts is left alone.
    const mayFollow = (url: URL) =>
      !vendor.owns(url) || classify({ method: 'GET', url, headers: {} }, known).effect === 'read';
    return readDocs(docsUrl, goal, (request) => vendor.read(request, 'docs'), mayFollow);
  }
}
