import { Refusal } from '../../../proto/errors.ts';
import { limits } from '../../../proto/limits.ts';
import type { PersonActor } from '../../platform/actor.ts';
import type { Vault } from '../../vault/vault.ts';

/** What Graft has to remember while a browser is at GitHub, by what it went there for. */
interface Visits {
  create: { baseUrl: string };
  signIn: { verifier: string; installed: boolean };
}

/** The `state` that GitHub hands back. It is sealed, so no process has to keep it and no other browser can use it. */
export function leave<For extends keyof Visits>(vault: Vault, person: PersonActor, purpose: For, facts: Visits[For]) {
  const until = Date.now() + limits.githubApp.visitMs;
  return vault.seal(JSON.stringify({ github: purpose, session: person.browser.sessionId, until, facts }));
}

export function comeBack<For extends keyof Visits>(vault: Vault, person: PersonActor, purpose: For, state: string) {
  try {
    const { github, session, until, facts } = JSON.parse(vault.unseal(state));
    if (github === purpose && session === person.browser.sessionId && until > Date.now()) return facts as Visits[For];
  } catch {
    // Graft did not write it, which is refused below.
  }
  const message =
    'This visit to GitHub began in another browser, or over an hour ago. Start again under Settings → GitHub.';
  throw new Refusal('forbidden', message);
}
