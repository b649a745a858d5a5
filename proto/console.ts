/** A call that a form or a request asks for as a change, with its browser's key if it has one. */
export interface Change {
  browserKey?: string;
}

/** What the API hands the console with each request. */
export interface ConsoleDoor {
  /** Calls a capability as the browser that sent the request, or throws its refusal. */
  call(capability: string, input: unknown, change?: Change): Promise<unknown>;
  /** Marks the page's own scripts and styles for the content security policy. */
  nonce: string;
  /** Lets this page post a form to another site, as GitHub's manifest flow needs. */
  letFormsLeave(): void;
  /** Whether Temporal's UI is served at `temporalPath`, and the namespace that it shows. */
  temporalNamespace: string | null;
  report(error: unknown): void;
}

/** Where an admin finds Temporal's UI. The UI has to be started with this as its public path. */
export const temporalPath = '/temporal';
