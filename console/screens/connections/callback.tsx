import { redirect } from 'react-router';
import { finishConsent } from '../../../proto/consents.ts';
import { load } from '../../door/graft.server.ts';

export const loader = load(async ({ graft, query }) =>
  redirect(`/connections/${(await graft.call(finishConsent, query)).connectionId}`),
);

// A page rather than a resource, so that a refusal is drawn.
export default () => null;
