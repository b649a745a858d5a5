import { redirectDocument } from 'react-router';
import { Refusal } from '../../../proto/errors.ts';
import { connectGithubUser, createGithubApp, startGithubSignIn } from '../../../proto/github-app.ts';
import { load, type Visit } from '../../door/graft.server.ts';

function nextStop({ graft, params, query }: Visit) {
  // GitHub adds `setup_action` when it sends a browser here from the app's installation.
  if (params.step === 'connect') return graft.call(startGithubSignIn, { installed: 'setup_action' in query });
  if (params.step !== 'created' && params.step !== 'authorized') throw new Refusal('not_found', 'No such page.');
  if (!query.code) throw new Refusal('forbidden', 'GitHub gave Graft no access. Start again under Settings → GitHub.');
  const returned = { code: query.code, state: query.state ?? '' };
  return graft.call(params.step === 'created' ? createGithubApp : connectGithubUser, returned);
}

/** The stops on a browser's way to GitHub and back. Each passes it on, and shows a page only when it refuses. */
export const loader = load(async (visit) => redirectDocument((await nextStop(visit)).url));

export default () => null;
