import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { classify, type Known, knownOf } from '../../core/calls/classify.ts';
import { type Classified, showRequest, type VendorRequest } from '../../core/calls/request.ts';
import type { Routes } from '../../core/calls/routes.ts';
import { Journal, type Line } from '../../core/calls/sandbox/journal.ts';
import { Sandbox } from '../../core/calls/sandbox/sandbox.ts';
import type { Reply } from '../../core/egress/exchange.ts';
import type { ShownRequest } from '../../proto/actions.ts';
import type { Effect } from '../../proto/capability.ts';
import { isRefusal, Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { type Connection, Spec, SpecOperation } from '../connections/entities.ts';
import type { VendorLine } from '../connections/vendors.ts';
import { Database } from '../database/database.ts';

/** A connection as a module meets it. */
export interface Ground {
  connection: Connection;
  vendor: VendorLine;
  known: Known & { routes: Routes };
}

export interface Code {
  /** The agent whose share of the sandbox it takes. */
  owner: string;
  source: string;
}

export type Trial =
  | { ended: 'returned'; json: string; logs: string[]; lastReply?: Reply }
  | { ended: 'held'; effect: Effect; request: ShownRequest };

/** Ends a trial at the request that it will not send. */
class Held extends Error {
  constructor(readonly trial: Trial) {
    super('The request was held back.');
  }
}

/** This process's sandbox, and the ways to run a module in it that need no approval. */
@Injectable()
export class Modules implements OnApplicationShutdown {
  private readonly sandbox = new Sandbox();

  constructor(private readonly db: Database) {}

  async groundOf(connection: Connection, vendor: VendorLine): Promise<Ground> {
    const { id: connectionId, settings, reclassified } = connection;
    const edition = (await this.db.em.findOne(Spec, { connectionId }, { fields: ['edition'] }))?.edition ?? 0;
    const operations = await this.db.em.find(SpecOperation, { connectionId, edition }, { fields: ['effect', 'base'] });
    return { connection, vendor, known: knownOf(settings.baseUrl, operations, reclassified) };
  }

  check({ settings: { baseUrl } }: Connection, code: Code) {
    return this.sandbox.check({ ...code, baseUrl });
  }

  /** `send` gets each request that is for the connection's hosts and is not answered by the journal. */
  run({ connection, vendor, known }: Ground, code: Code, input: string, journal: Journal, send: Line['send']) {
    const through = journal.fetchThrough({
      classify: (request) => classify(request, known),
      // Another host is refused before anyone is asked to approve it.
      send: async (request, classified) => {
        vendor.requireOwn(request.url);
        return send(request, classified);
      },
    });
    const fetch = (request: VendorRequest) => through({ ...request, url: known.routes.placed(request.url) });
    const { seed, now } = journal;
    return this.sandbox.run({ ...code, baseUrl: connection.settings.baseUrl, input, seed, now, fetch });
  }

  /** Runs a module up to its first write, or with `holdReads` up to its first request, which is not sent. */
  async trial(ground: Ground, code: Code, input: object, { holdReads = false } = {}): Promise<Trial> {
    let last: { request: VendorRequest; reply: Promise<Reply> } | undefined;
    const send = (request: VendorRequest, { effect }: Classified) => {
      if (holdReads || effect !== 'read') throw new Held({ ended: 'held', effect, request: showRequest(request) });
      last = { request, reply: ground.vendor.send(request, effect) };
      return last.reply;
    };
    try {
      const result = await this.run(ground, code, JSON.stringify(input), new Journal(), send);
      return { ended: 'returned', ...result, lastReply: await last?.reply };
    } catch (error) {
      if (error instanceof Held) return error.trial;
      if (!isRefusal(error, 'module_failed') || !last) throw error;
      // Most failures are a wrong guess at an address or at a reply's shape, which the author cannot see otherwise.
      const { status, body } = await last.reply;
      const { method, url } = last.request;
      const start = body.subarray(0, limits.calls.vendorMessage).toString();
      const lastReply = `${method} ${url.pathname} answered ${status}: ${start}${body.length > limits.calls.vendorMessage ? '…' : ''}`;
      throw new Refusal(error.code, error.message, { ...error.details, lastReply });
    }
  }

  onApplicationShutdown(): Promise<void> {
    return this.sandbox.close();
  }
}
