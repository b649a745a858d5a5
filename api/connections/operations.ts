import { raw } from '@mikro-orm/core';
import { Injectable } from '@nestjs/common';
import { segmentsOf } from '../../core/calls/address.ts';
import { prepare } from '../../core/calls/prepare.ts';
import { Routes } from '../../core/calls/routes.ts';
import type { Operation } from '../../core/specs/operation.ts';
import { comparablePath } from '../../core/specs/search/outline.ts';
import type { SearchIndex } from '../../core/specs/search/search.ts';
import { search } from '../../core/specs/search/search.ts';
import type { Input } from '../../proto/capability.ts';
import { readSpec, reclassifyOperation, searchOperations, testConnection } from '../../proto/connections.ts';
import { isRefusal, Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { cached } from '../database/cached.ts';
import { literally } from '../database/columns.ts';
import { Database } from '../database/database.ts';
import { Revisions } from '../persons/revisions.ts';
import type { PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { invalidField } from '../platform/input.ts';
import { Connections } from './connections.ts';
import { Connection, Spec, SpecOperation } from './entities.ts';
import { SpecReadings, viewSpec } from './spec-readings.ts';
import { Vendors } from './vendors.ts';

type Edition = Pick<Spec, 'connectionId' | 'edition'>;

/** An operation as people type it: `get /repos`, `Query viewer`. */
const asKey = (typed: string) =>
  typed.replace(
    /^(\w+)\s+/,
    (_all, verb: string) => `${/^(query|mutation)$/i.test(verb) ? verb.toLowerCase() : verb.toUpperCase()} `,
  );

/** The operations of a connection's spec. */
@Injectable()
export class Operations {
  private readonly indexes = cached<SearchIndex>(50);

  constructor(
    private readonly db: Database,
    private readonly revisions: Revisions,
    private readonly connections: Connections,
    private readonly readings: SpecReadings,
    private readonly vendors: Vendors,
  ) {}

  /** For a spec that has an edition. */
  indexOf({ connectionId, edition }: Edition): Promise<SearchIndex> {
    return this.indexes(`${connectionId}:${edition}`, async () => {
      const { searchIndex } = await this.db.em.findOneOrFail(Spec, { connectionId }, { fields: ['searchIndex'] });
      return JSON.parse(searchIndex ?? '');
    });
  }

  /** The operation with this key, or the only one with this id. Refuses one that no tool can be made of. */
  async named({ connectionId, edition }: Edition, name: string): Promise<Operation | undefined> {
    const key = asKey(name);
    const where = { connectionId, edition, $or: [{ key }, { operationId: name }] };
    const [found, another] = await this.db.em.find(SpecOperation, where, { populate: ['operation'], limit: 2 });
    if (found) return another ? undefined : found.operation;
    const skipped = await this.skipped(connectionId);
    const reason = skipped.find((entry) => entry.key === key || entry.operationId === name)?.reason;
    if (reason) throw new Refusal('cannot_compile', `${name} cannot be compiled: ${reason}`);
  }

  /** The same for a name as docs write it: with the server's path, or with other names for its parameters. */
  async meantBy({ connectionId, edition }: Edition, address: string): Promise<Operation | undefined> {
    const exact = await this.named({ connectionId, edition }, address);
    if (exact) return exact;
    const wanted = comparablePath(asKey(address).replace(/ https?:\/\/[^/]*/, ' '));
    const all = await this.db.em.find(SpecOperation, { connectionId, edition }, { fields: ['base'] });
    const [found, another] = all.filter(({ key, base }) =>
      [key, key.replace(' ', () => ` ${base}`)].some((written) => comparablePath(written) === wanted),
    );
    return found && !another ? this.named({ connectionId, edition }, found.key) : undefined;
  }

  /** The operation and those that a value in its path could spell, for the classifier; nothing if there are none. */
  async rivalsOf(
    { id: connectionId, settings }: Connection,
    { key, effect, plan }: Operation,
  ): Promise<Routes | undefined> {
    if (!key.includes('{')) return undefined;
    const { edition } = await this.readings.of(connectionId);
    const like = literally(key).replace(/\{[^{}]*\}/g, '%');
    const where = { connectionId, edition, key: { $ilike: like, $ne: key } };
    const alike = await this.db.em.find(SpecOperation, where, { fields: ['effect', 'base'] });
    const rivals = alike.filter((other) => segmentsOf(other.key).length === segmentsOf(key).length);
    return rivals.length > 0 ? new Routes(settings.baseUrl, [{ key, effect, base: plan.base }, ...rivals]) : undefined;
  }

  @Serves(searchOperations)
  async search(person: PersonActor, { id, query }: Input<typeof searchOperations>) {
    const { reclassified } = await this.connections.owned(person, id);
    const spec = await this.readings.of(id);
    if (!spec.edition) return { items: [], skipped: [] };
    const limit = limits.request.pageSize;
    const keys = query
      ? search(await this.indexOf(spec), query, limit).candidates.map(({ operation }) => operation)
      : [];
    const where = { connectionId: id, edition: spec.edition, ...(query && { key: keys }) };
    const readsFirst = [{ [raw("effect <> 'read'")]: 'asc' as const }, { key: 'asc' as const }];
    const rows = await this.db.em.find(SpecOperation, where, query ? {} : { limit, orderBy: readsFirst });
    return {
      items: rows
        .sort((a, b) => keys.indexOf(a.key) - keys.indexOf(b.key))
        .map(({ key, summary, effect }) => ({
          operation: key,
          summary,
          effect: reclassified[key] ?? effect,
          reclassified: key in reclassified,
        })),
      skipped: (await this.skipped(id)).slice(0, limit).map(({ key, reason }) => ({ operation: key, reason })),
    };
  }

  @Serves(reclassifyOperation)
  reclassify(person: PersonActor, { id, operation, effect }: Input<typeof reclassifyOperation>) {
    return this.revisions.revise(person.personId, async () => {
      const { reclassified } = await this.connections.owned(person, id);
      // A module may call what no spec names, so any key stands.
      const key = (await this.meantBy(await this.readings.of(id), operation))?.key ?? asKey(operation);
      if (!/^([A-Z]+ \/|query |mutation )/.test(key)) throw invalidField('operation', 'Write it as METHOD /path.');
      const { [key]: _before, ...others } = reclassified;
      await this.db.update(Connection, { id }, { reclassified: effect ? { ...others, [key]: effect } : others });
      return { ok: true } as const;
    });
  }

  @Serves(readSpec)
  async read(person: PersonActor, { id, text }: Input<typeof readSpec>) {
    if (text?.includes('\0')) throw invalidField('text', 'The spec is not UTF-8 text. Save it as UTF-8 JSON or YAML.');
    await this.readings.ask(await this.connections.owned(person, id), text);
    return viewSpec(await this.readings.settled(id, limits.request.holdMs));
  }

  @Serves(testConnection)
  async test(person: PersonActor, { id }: Input<typeof testConnection>) {
    const connection = await this.connections.owned(person, id);
    try {
      const request = await this.harmlessRead(connection);
      const { status } = await (await this.vendors.of(connection)).send(request, 'read');
      const said = `${request.url.host} answered GET ${request.url.pathname} with ${status}`;
      if (status === 401 || status === 403)
        return { ok: false, message: `${said}. Check the secret and what it may do.` };
      if (status >= 500) return { ok: false, message: `${said}. Try again later.` };
      return {
        ok: true,
        message: status < 300 ? `${said}.` : `${said}, so it is reachable; a tool's proof will try the secret.`,
      };
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return { ok: false, message: error.message };
    }
  }

  private async skipped(connectionId: string) {
    return (await this.db.em.findOneOrFail(Spec, { connectionId }, { fields: ['skipped'] })).skipped ?? [];
  }

  /** The "who am I" that many APIs have tries the credential; the base URL at least tries the address. */
  private async harmlessRead({ id, settings: { baseUrl }, reclassified }: Connection) {
    const key = { $re: '^GET [^{]*/(user|me|self|whoami|account)/?$' };
    const { edition } = await this.readings.of(id);
    const found = await this.db.em.find(
      SpecOperation,
      { connectionId: id, edition, effect: 'read', key },
      { populate: ['operation'] },
    );
    const [plainest] = found
      .filter(({ key, operation }) => !reclassified[key] && !operation.inputSchema.required?.length)
      .sort((a, b) => a.key.length - b.key.length);
    return plainest ? prepare(plainest.operation)({}, baseUrl) : { method: 'GET', url: new URL(baseUrl), headers: {} };
  }
}
