import { redirectDocument, useLoaderData } from 'react-router';
import { answerAction, getAction } from '../../../proto/actions.ts';
import { intents, load } from '../../door/graft.server.ts';
import { ButtonLink } from '../../ui/button.tsx';
import { useLive } from '../../ui/live.ts';
import { Back, Title } from '../../ui/page.tsx';
import { useSession } from '../session.ts';
import { ActionCard } from './card.tsx';

export { clientAction } from '../../door/outcome.ts';

export const loader = load(({ graft, params: { id } }) => graft.call(getAction, { id }));

export const action = intents({
  async answer({ graft, form, params: { id } }) {
    const { fields } = await graft.call(getAction, { id });
    const entered = fields
      .filter(({ name }) => form.optional(name))
      .map(({ name, type }) => [name, type === 'checkbox' || form.text(name)]);
    const choice = form.text('choice');
    const { result } = await graft.call(answerAction, { ...Object.fromEntries(entered), id, choice });
    if (result.continueAt) return redirectDocument(result.continueAt);
    return choice === 'deny' ? 'Denied.' : 'Allowed.';
  },
});

export default function Action() {
  const action = useLoaderData<typeof loader>();
  const { waiting } = useSession();
  const { connectionId } = action.result;
  useLive(action.state === 'open' && 3);
  return (
    <div className="mx-auto max-w-3xl">
      <Title>{action.title}</Title>
      <Back to="/actions" label="Pending actions" />
      <ActionCard key={action.id} action={action} alone />
      {action.state !== 'open' && (
        <div className="mt-4 flex flex-wrap gap-2">
          {waiting > 0 && <ButtonLink to="/actions">See what else waits</ButtonLink>}
          {connectionId && <ButtonLink to={`/connections/${connectionId}`}>Open the connection</ButtonLink>}
        </div>
      )}
    </div>
  );
}
