/** Every code that a refusal can carry, with its HTTP status. Codes are stable; messages are not. */
export const errorStatus = {
  invalid_input: 400,
  unauthenticated: 401,
  revoked: 401,
  forbidden: 403,
  missing_permission: 403,
  cross_site: 403,
  not_found: 404,
  already_exists: 409,
  wrong_state: 409,
  too_large: 413,
  wrong_host: 421,
  rate_limited: 429,
  limit_reached: 429,
  internal: 500,
  unavailable: 503,

  // The way out
  address_refused: 403,
  unreachable: 502,
  timeout: 504,

  // Tools
  out_of_scope: 403,
  denied: 403,
  credential_missing: 409,
  spec_unreadable: 422,
  cannot_compile: 422,
  module_failed: 422,
  proof_failed: 422,
  vendor_error: 502,
  outcome_unknown: 502,
  model_failed: 502,

  // Forks
  resolution_refused: 422,
  git_failed: 502,
  forge_error: 502,
} as const;

export type ErrorCode = keyof typeof errorStatus;

/** A refusal on the wire. Further fields are facts that a program can act on, such as `retryAfter`. */
export interface RefusalBody {
  error: ErrorCode;
  message: string;
  [detail: string]: unknown;
}

/** Graft will not or cannot do something. The message names the cause and the next step. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly code: ErrorCode;
  readonly details: Record<string, unknown>;

  constructor(code: ErrorCode, message: string, details: Record<string, unknown> = {}) {
    super(message);
    this.code = code;
    this.details = details;
  }

  toJSON(): RefusalBody {
    return { ...this.details, error: this.code, message: this.message };
  }
}

/** Goes by name and code, since the console's bundle has its own copy of the class. */
export function isRefusal(error: unknown, ...codes: ErrorCode[]): error is Refusal {
  if (!(error instanceof Error) || error.name !== 'Refusal') return false;
  return codes.length === 0 || codes.includes((error as Refusal).code);
}

/** Whether a refusal may not come again, so that another attempt is worth making. */
export const mayPass = (error: unknown): boolean =>
  isRefusal(error, 'unreachable', 'timeout', 'unavailable', 'internal');

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
