import type { Egress } from '../egress/egress.ts';

/** One repository on one git host. */
export interface ForgeAccess {
  /** With no trailing slash. */
  baseUrl: string;
  /** `owner/name`, below `baseUrl`. */
  repo: string;
  credential?: { username?: string; secret: string };
  egress: Egress;
  signal?: AbortSignal;
}

export interface PullRequest {
  number: number;
  url: string;
  state: 'open' | 'merged' | 'closed';
  /** What the merge left on the branch, once it is merged. */
  mergeCommit?: string;
}

export interface Proposal {
  branch: string;
  into: string;
  title: string;
  body: string;
}

export interface PullRequests {
  /** Opens one, or adopts the one that is open for that branch. */
  open(proposal: Proposal): Promise<PullRequest>;
  /** The newest from that branch, in any state. */
  find(branches: Pick<Proposal, 'branch' | 'into'>): Promise<PullRequest | undefined>;
  read(number: number): Promise<PullRequest>;
  close(number: number, comment: string): Promise<void>;
}

/**
 * What a forge adds to git, for one repository. It refuses with `unauthenticated`, `forbidden` or `not_found` when
 * the person has to act, and with `rate_limited`, `unavailable`, `unreachable` or `timeout` when waiting may help.
 */
export interface Forge {
  /** The address of the repository that this one was forked from. */
  parent(): Promise<string | undefined>;
  /** Absent where a branch is all that can be delivered. */
  pullRequests?: PullRequests;
}
