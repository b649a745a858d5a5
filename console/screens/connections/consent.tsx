import { redirectDocument } from 'react-router';
import { startConsent } from '../../../proto/consents.ts';
import { load } from '../../door/graft.server.ts';

export const loader = load(async ({ graft, params: { id } }) =>
  redirectDocument((await graft.call(startConsent, { id })).url),
);

// A page rather than a resource, so that a refusal is drawn.
export default () => null;
