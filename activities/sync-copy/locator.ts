import { Injectable } from '@nestjs/common';
import { type Base, Copy, Sync } from '../../api/copies/entities.ts';
import { Remotes } from '../../api/copies/remotes.ts';
import { Database } from '../../api/database/database.ts';
import { sameRepo } from '../../core/git/address.ts';
import { upstreamFromManifest } from '../../core/git/manifest.ts';
import { detectBase, movedTag, patternOf, pickRelease } from '../../core/git/releases.ts';
import { short } from '../../core/git/repository.ts';
import type { Fork, Remote, RemoteRefs, Tag } from '../../core/git/types.ts';
import { Refusal } from '../../proto/errors.ts';
import type { StayReason } from '../../proto/syncs.ts';
import { Landings } from './landings.ts';
import { isCarried, type Workspace, Workspaces } from './workspace.ts';

/** Where a copy's branch is, and the release that it should move to, if there is one. */
export interface Position {
  found: 'position';
  tip: string;
  base: Base;
  landing: Copy['landing'];
  release?: Tag;
  upstream: Remote;
}

export type Location =
  Position | { found: 'untrusted'; upstream: string } | { found: 'obstacle'; reason: StayReason; why: string };

/** Finds out where a copy stands, from its branch, its deliveries and upstream's tags. */
@Injectable()
export class Locator {
  constructor(
    private readonly db: Database,
    private readonly remotes: Remotes,
    private readonly workspaces: Workspaces,
    private readonly landings: Landings,
  ) {}

  /** A release that the caller `accepts` is taken as it now is, even if its tag has moved since it was last carried onto. */
  async locate(work: Workspace, accepts?: (release: Tag) => Promise<boolean>): Promise<Location> {
    const { copy, cache, origin } = work;
    const look = async (url: string) => {
      const upstream = await this.remotes.upstream(copy.personId, url);
      return { upstream, refs: await cache.listRefs(upstream) };
    };
    const trusted = copy.upstreamTrusted && copy.upstream;
    const [tip, seen] = await Promise.all([cache.fetchBranch(origin, copy.branch), trusted && look(trusted)]);
    const url = trusted || (await this.upstreamByManifest(work, tip));
    if (!url) return { found: 'untrusted', upstream: copy.upstream ?? '' };
    const { upstream, refs } = seen || (await look(url));

    const landed = await this.landings.follow(work, tip);
    const known = { ...copy, ...landed };
    const settled = await this.settle(work, known, tip, upstream, refs);
    if (!settled) {
      const why = `${copy.branch} shares no history with a release of ${url}, so Graft cannot tell its changes. Name its \`base\`.`;
      return { found: 'obstacle', reason: 'no_base', why };
    }
    const { base, tagPattern } = settled;
    const { landing } = known;
    // A look that started from older records must not undo a newer one's, nor the person's settings.
    const unchanged = { id: copy.id, revision: copy.revision, tip: copy.tip ?? null };
    await this.db.update(Copy, unchanged, { upstream: url, upstreamTrusted: true, base, tagPattern, landing, tip });

    const release = pickRelease(refs.tags, { pattern: tagPattern, range: copy.range ?? undefined, current: base.tag });
    const moved =
      (base.tag && movedTag(refs.tags, { name: base.tag, commit: base.commit })) ||
      (release && !(await accepts?.(release)) && (await this.movedSinceLastSync(copy, release)));
    if (moved) return { found: 'obstacle', reason: 'tag_moved', why: moved };
    return {
      found: 'position',
      tip,
      base,
      landing,
      upstream,
      release: release?.commit === base.commit ? undefined : release,
    };
  }

  /** Fetches what a carry from this position reads. The release is dropped if the base turns out to hold it. */
  async fetch(
    work: Workspace,
    { tip, base, landing, release, upstream }: Position,
  ): Promise<{ fork: Fork; release?: Tag }> {
    const { cache } = work;
    if (release) await cache.fetchTag(upstream, release);
    await cache.fetchCommit(upstream, base.commit);
    const inForce = landing && (await this.holds(work, landing.commit, tip));
    const landedBy = inForce ? await this.db.em.findOneOrFail(Sync, landing.syncId) : undefined;
    const restored = landedBy && isCarried(landedBy) && (await this.workspaces.restore(work, landedBy));
    const behind = release && !base.tag && (await cache.isAncestor(release.commit, base.commit));
    return {
      fork: { tip, base: base.commit, landing: (restored && landing) || undefined },
      release: behind ? undefined : release,
    };
  }

  private async movedSinceLastSync({ id: copyId }: Copy, release: Tag): Promise<string | undefined> {
    const options = { fields: ['release'], orderBy: { createdAt: 'desc' } } as const;
    const known = (await this.db.em.findOne(Sync, { copyId, counted: true }, options))?.release;
    if (known?.name !== release.name || known.commit === release.commit) return;
    return `Upstream moved its tag ${release.name} from ${short(known.commit)} to ${short(release.commit)} after Graft carried onto it. To take it as it now is, start a sync in the console.`;
  }

  /** The upstream, if the branch's manifest names it; nothing, if an agent named another. */
  private async upstreamByManifest({ copy, cache }: Workspace, tip: string): Promise<string | undefined> {
    const { urls } = await upstreamFromManifest(cache, tip);
    const { upstream, repo } = copy;
    if (upstream) return urls.some((url) => sameRepo(url, upstream)) ? upstream : undefined;
    const named = urls.find((url) => !sameRepo(url, repo));
    if (named) return named;
    throw new Refusal(
      'invalid_input',
      `Neither the forge nor a manifest says what ${copy.name} is a fork of. Give \`upstream\`.`,
    );
  }

  /** The base and the tag pattern. They are looked for again whenever the branch was moved by hand. */
  private async settle(work: Workspace, copy: Copy, tip: string, upstream: Remote, refs: RemoteRefs) {
    const { cache } = work;
    const pattern = copy.tagPattern ?? undefined;
    if (copy.base && pattern && tip === copy.tip) return { base: copy.base, tagPattern: pattern };

    const packageName = pattern ? undefined : (await upstreamFromManifest(cache, tip)).name;
    const detected = await detectBase(cache, tip, refs.tags, { pattern, packageName });
    const own = detected && { tag: detected.tag.name, commit: detected.tag.commit };
    let base = copy.base ?? (copy.typedBase ? await cache.resolveBase(upstream, refs, copy.typedBase) : own);
    if (copy.base && own && own.commit !== copy.base.commit && (await this.hasLeft(work, copy, copy.base, own, tip)))
      base = own;
    if (!base) return undefined;
    return { base, tagPattern: pattern ?? (base.tag && patternOf(base.tag)) ?? detected?.pattern ?? 'v*' };
  }

  /** Whether the branch has gone on from its base to the detected release, or was rewritten without it. */
  private async hasLeft(
    work: Workspace,
    copy: Copy,
    base: Base,
    detected: Required<Base>,
    tip: string,
  ): Promise<boolean> {
    const tag = { name: detected.tag, commit: detected.commit };
    const newer = base.tag
      ? pickRelease([tag], { pattern: copy.tagPattern ?? 'v*', current: base.tag })
      : await this.holds(work, base.commit, detected.commit);
    if (newer) return true;
    const anchor = copy.landing?.release === base.commit ? copy.landing.commit : base.commit;
    return (
      !(await this.holds(work, anchor, tip)) && Boolean(copy.tip) && !(await this.holds(work, String(copy.tip), tip))
    );
  }

  private async holds({ cache }: Workspace, commit: string, tip: string): Promise<boolean> {
    return (await cache.has(commit)) && cache.isAncestor(commit, tip);
  }
}
