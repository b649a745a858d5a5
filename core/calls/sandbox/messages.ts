/** What passes between the process and a sandbox thread, which holds one run at a time. */

export interface Start {
  type: 'start';
  /** `describe` reads a module's exports and calls nothing. */
  mode: 'describe' | 'run';
  /** Source, or what an earlier run made of it. */
  program: { source: string } | { code: string };
  /** JSON. */
  input: string;
  baseUrl: string;
  /** With `now` and the replies, all that a run can vary by. */
  seed: string;
  now: number;
}

export interface ModuleReply {
  status: number;
  headers: Record<string, string>;
  body: Uint8Array;
  /** The module's clock moves to this moment as the reply arrives. */
  at: number;
}

export type ToThread = Start | { type: 'reply'; reply: ModuleReply } | { type: 'stop' };

export interface Diagnostic {
  message: string;
  line?: number;
  /** That line of the module. */
  text?: string;
}

export type Ending =
  | { kind: 'returned'; json: string }
  | { kind: 'threw'; diagnostic: Diagnostic }
  | { kind: 'exceeded'; limit: 'memory' | 'stack' | 'output' | 'compute' | 'time' }
  | { kind: 'stopped' };

export interface Ended {
  type: 'ended';
  ending: Ending;
  logs: string[];
  /** Whether the thread is fit for another run. */
  reusable: boolean;
  code?: string;
}

/** A request is as the module gave it, so nothing about its shape is certain. */
export type FromThread = { type: 'ready' } | { type: 'request'; request: unknown } | Ended;
