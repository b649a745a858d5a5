// Everything here is plain JSON, so that it can be stored as it is and used by a process that has no cache.

export interface Remote {
  /** An http(s) address with no credential in it. */
  url: string;
  credential?: { username?: string; secret: string };
}

export interface Tag {
  name: string;
  /** The commit that it names, through any annotation. */
  commit: string;
}

export interface RemoteRefs {
  tags: Tag[];
  branches: { name: string; commit: string }[];
  defaultBranch?: string;
}

/** Why a change exists, as its commit message says. */
export interface Reason {
  subject: string;
  /** The body without its trailers; empty when no reason was recorded. */
  why: string;
  origin?: string;
  bug?: string;
  forwarded?: string;
  appliedUpstream?: string;
}

export interface Change {
  commit: string;
  subject: string;
  reason: Reason;
  author: string;
  /** When it was written, in ISO 8601. */
  date: string;
  /** Set on a merge commit, which stands for the edits made inside it. */
  merge?: true;
}

/** Where a carry reached the copy's branch. It stands for a merge of `head` into `parent`, whatever the forge did. */
export interface Landing {
  /** The carried commit that was delivered. */
  head: string;
  /** The first commit of the branch that has it. */
  commit: string;
  /** The branch just before. */
  parent: string;
  /** Whether the tree that landed is the one that was tested. */
  sameTree: boolean;
}

/** A copy's branch. Commits are full ids. */
export interface Fork {
  /** The upstream commit that it sits on. */
  base: string;
  tip: string;
  /** The latest carry that landed. Its bundle must be in the cache. */
  landing?: Landing;
}

export interface Proof {
  kind:
    | 'ancestor'
    | 'same_patch'
    | 'named'
    | 'contained'
    | 'squashed'
    | 'unchanged'
    | 'own_revert'
    | 'decided'
    | 'emptied';
  /** The upstream commit that has the change, or the other half of a change and its revert. */
  commit?: string;
  /** The proof in a sentence. */
  text: string;
}

export type Outcome =
  | { outcome: 'kept' }
  | { outcome: 'dropped'; proof: Proof }
  | { outcome: 'rewritten' }
  /** `stops` holds fingerprints. It is empty when the change only waits for an earlier one. */
  | { outcome: 'stuck'; stops: string[] };

export type ChangeReport = Change &
  Outcome & {
    /** The fingerprints of the stored decisions that shaped it. */
    decisions: string[];
    /** The commit that it became, once the whole carry has no stop. */
    carried?: string;
    /** Shared by changes that could not be separated and went as one: the commit that stands for them. */
    group?: string;
  };

export interface Version {
  path: string;
  mode: string;
  /** Base64. */
  content: string;
}

export interface Conflict {
  type: 'conflict';
  /** Equal for the same three versions of the same file, in any sync. */
  fingerprint: string;
  /** The commit of the change. */
  change: string;
  kind: 'content' | 'add_add' | 'modify_delete' | 'rename_rename' | 'file_folder' | 'type' | 'tests';
  path: string;
  /** What happened, and what an answer can be. */
  text: string;
  /** Null where that side has no such file. `release` includes the changes carried before this one. */
  before: Version | null;
  changed: Version | null;
  release: Version | null;
  /** Base64: both sides merged, with a marker around each conflicting hunk; for `tests`, the file as it was carried. */
  marked?: string;
  /** Equal for the same conflicting hunks, whatever else the file holds. */
  likeness?: string;
  /**
   * Set on a lock file. `commit` has the merged manifest and the release's lock file, to check out and regenerate it
   * in; it is missing while a manifest has a stop of its own.
   */
  lockFile?: { commit?: string };
}

export interface Question {
  type: 'question';
  fingerprint: string;
  change: string;
  kind: 'reverted' | 'similar' | 'applied_upstream' | 'folder' | 'side';
  path?: string;
  text: string;
  /** `keep` and `drop`, or `ours` (the copy's) and `theirs` (the release's). */
  options: { id: string; label: string }[];
}

export type Stop = Conflict | Question;

/** What a resolver hands in for a conflict: one of `content`, `hunks`, `delete` and `drop`, or `path` alone. */
export interface Resolution {
  content?: string;
  /** The text that takes the place of each conflicting hunk, in order. */
  hunks?: string[];
  /** Base64 is taken byte for byte; text is given the file's own encoding, line endings and BOM. */
  encoding?: 'utf8' | 'base64';
  /** Where the file goes, if not to the conflict's path. */
  path?: string;
  delete?: boolean;
  /** Leave the whole change out. */
  drop?: boolean;
}

/** A checked resolution, answer or amendment. Store it whole, and hand a copy's decisions to each of its carries. */
export type Decision = { fingerprint: string } & (
  | { kind: 'file'; path?: string; content: string; likeness?: string; marked?: string }
  | { kind: 'delete' }
  | { kind: 'drop'; change: string }
  /** Leaves a change out although nothing of it stops the carry. */
  | { kind: 'dismiss'; change: string }
  | { kind: 'answer'; option: string }
  | { kind: 'amend'; change: string; path: string; content: string | null }
);

/** Something that a decision did and that the person must approve before the copy moves. */
export interface Approval {
  /** Equal for the same edit, so that a yes can be kept. */
  key: string;
  /** The fingerprint of the decision. */
  decision: string;
  change: string;
  path: string;
  why: string;
}

export interface CarryInput extends Fork {
  release: Tag;
  /** Oldest first: of two with one fingerprint, the later holds. */
  decisions?: readonly Decision[];
  /** The person's test and install commands. What they run counts as part of the tests. */
  commands?: readonly string[];
}

export type Carry = { changes: ChangeReport[] } & (
  | { state: 'stuck'; stops: Stop[] }
  | {
      state: 'carried';
      /** To test and to push. It descends from the copy's tip and from the release. */
      commit: string;
      tree: string;
      /** The merge that has the release's tree, below the first change. */
      start: string;
      approvals: Approval[];
    }
);
