import { allowHost } from '../../proto/persons.ts';
import type { Graft } from '../door/graft.server.ts';
import type { Submission } from '../door/submission.server.ts';

/** Acts on the tick of `AllowHost`, for a capability that takes no `allowHost` itself. */
export async function allowTickedHost(graft: Graft, form: Submission): Promise<void> {
  if (form.checked('allowHost')) await graft.call(allowHost, { host: form.text('allowHost') });
}
