import { CircleAlert, SearchX } from 'lucide-react';
import { isRouteErrorResponse, useRouteError } from 'react-router';
import { ButtonLink } from './button.tsx';
import { Title } from './page.tsx';

const titles: Record<number, string> = { 400: 'That address is not right', 403: 'Not allowed', 404: 'Not found' };

/** The error boundary of every screen. */
export function Failure() {
  const error = useRouteError();
  const { status, data } = isRouteErrorResponse(error) ? error : { status: 500, data: undefined };
  const title = titles[status] ?? 'Something went wrong';
  const Icon = status === 404 ? SearchX : CircleAlert;
  const fallback =
    status === 404
      ? 'There is no page at this address.'
      : 'Graft could not show this page. Check that it is running; if it is, its log has the cause.';
  return (
    <div className="mx-auto grid max-w-md justify-items-center gap-2 py-24 text-center">
      <Title>{title}</Title>
      <Icon className="mb-2 size-8 text-muted" />
      <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
      <p className="mb-3 text-balance text-muted">{data?.message ?? fallback}</p>
      <ButtonLink to={status < 500 ? '/agents' : ''} reloadDocument>
        {status < 500 ? 'Go to Agents' : 'Try again'}
      </ButtonLink>
    </div>
  );
}
