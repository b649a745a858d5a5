import { Bot, ExternalLink } from 'lucide-react';
import { useId } from 'react';
import { Link } from 'react-router';
import type { ActionPrompt, ActionView } from '../../../proto/actions.ts';
import { ButtonLink } from '../../ui/button.tsx';
import { Code, Difference } from '../../ui/code.tsx';
import { Checkbox, Input, SecretInput } from '../../ui/fields.tsx';
import { Actions, Form, Submit } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Facts } from '../../ui/page.tsx';
import { Time } from '../../ui/time.tsx';
import { useSession } from '../session.ts';
import { ShownRequest } from './request.tsx';

function ActionField({ name, label, type, hint, value, adminOnly }: ActionPrompt['fields'][number]) {
  const { person } = useSession();
  if (adminOnly && !person.admin) return <Notice tone="warn">Only an admin can do this: {label}</Notice>;
  if (type === 'checkbox') return <Checkbox {...{ name, label, hint }} />;
  const Control = type === 'secret' ? SecretInput : Input;
  // Which fields a yes needs is for the action's kind to say.
  return <Control {...{ name, label, hint }} defaultValue={value} required={false} />;
}

function Answer({ action: { id, fields, choices, link } }: { action: ActionView }) {
  return (
    <Form intent="answer" action={`/actions/${id}`}>
      {fields.map((field) => (
        <ActionField key={field.name} {...field} />
      ))}
      <Actions className="max-sm:grid max-sm:grid-cols-1">
        {link && (
          <ButtonLink to={link.url} reloadDocument icon={ExternalLink}>
            {link.label}
          </ButtonLink>
        )}
        {choices.map(({ choice, label }, at) => (
          <Submit
            key={choice}
            name="choice"
            value={choice}
            tone={choice === 'deny' ? 'danger' : at ? 'plain' : 'primary'}
          >
            {label}
          </Submit>
        ))}
      </Actions>
    </Form>
  );
}

function Settled({ action: { state, choice, choices } }: { action: ActionView }) {
  if (state === 'expired')
    return <Notice tone="neutral">This action expired unanswered. The agent can ask again.</Notice>;
  if (state === 'cancelled') return <Notice tone="neutral">This action was cancelled and needs no answer.</Notice>;
  const label = choices.find((each) => each.choice === choice)?.label;
  return (
    <Notice tone={choice === 'deny' ? 'neutral' : 'good'}>This action has been answered{label && `: ${label}`}.</Notice>
  );
}

/** Draws an action of any kind from its own prompt. */
export function ActionCard({ action, alone }: { action: ActionView; alone?: boolean }) {
  const { id, title, agent, allows, facts, request, listing, state } = action;
  const heading = useId();
  const Heading = alone ? 'h1' : 'h2';
  const Listing = listing && /^@@ /m.test(listing.text) ? Difference : Code;
  return (
    <article aria-labelledby={heading} className="card grid grid-cols-1 gap-4 p-4 md:p-5">
      <header className="grid grid-cols-1 gap-1">
        <p className="flex flex-wrap items-center gap-x-1.5 text-xs/5 text-muted">
          <Bot className="size-4" />
          {agent ? (
            <Link to={`/agents/${agent.id}`} className="row-link text-ink">
              {agent.name}
            </Link>
          ) : (
            <span className="font-medium text-ink">Graft</span>
          )}
          <span className="-ml-0.5">
            asked <Time at={action.createdAt} />
          </span>
          {state === 'open' && action.expiresAt && (
            <span className="max-sm:w-full sm:ml-auto">
              Expires <Time at={action.expiresAt} />
            </span>
          )}
        </p>
        <Heading id={heading} className={`font-semibold tracking-tight ${alone ? 'text-lg' : 'text-base'}`}>
          {alone ? title : <Link to={`/actions/${id}`}>{title}</Link>}
        </Heading>
        <p className="text-muted">{allows}</p>
      </header>
      {facts.length > 0 && <Facts of={facts.map(({ label, value }) => [label, value])} />}
      {request && <ShownRequest label="The exact request" request={request} />}
      {listing && <Listing {...listing} />}
      {state === 'open' ? <Answer action={action} /> : <Settled action={action} />}
    </article>
  );
}
