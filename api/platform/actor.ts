import type { Access, Permission } from '../../proto/capability.ts';
import type { Door } from '../../proto/uses.ts';

/** The browser that a request came from. */
export interface Browser {
  address: string;
  sessionId: string;
  signIn(personId: string): Promise<void>;
  signOut(): Promise<void>;
}

export interface Visitor {
  kind: 'visitor';
  browser: Browser;
}

export interface PersonActor {
  kind: 'person';
  personId: string;
  admin: boolean;
  browser: Browser;
}

/** An agent as the database had it when this call arrived. */
export interface AgentActor {
  kind: 'agent';
  personId: string;
  agentId: string;
  name: string;
  permissions: Permission[];
  scope: string[];
  /** Counts changes to the person's connections and tools, so that what was read at one revision can be kept. */
  revision: number;
  /** The token's prefix and last four characters. */
  token: string;
  /** The OAuth grant behind the token; `trusted` when its client is a chat host whose cards may answer. */
  grant: { id: string; trusted: boolean } | null;
  /** This call as the use log will have it. A service that runs a vendor's tool puts in that tool's name and effect. */
  use: { door: Door; action: string; change: boolean };
}

export type Actor = Visitor | PersonActor | AgentActor;

/** The callers that a rule of access lets through. */
export type Admitted<A extends Access> =
  | (A extends { agent: unknown } ? AgentActor : never)
  | (A extends { person: unknown } ? PersonActor : never)
  | (A extends { person: 'visitor' } ? Visitor : never);
