import { useLoaderData } from 'react-router';
import { startConsent } from '../../../proto/consents.ts';
import { load } from '../../door/graft.server.ts';
import { Page } from '../../ui/page.tsx';

export const loader = load(({ graft, params: { id } }) => graft.call(startConsent, { id }));

/** Each load starts another sign-in. */
export const shouldRevalidate = () => false;

/** Not a redirect: the content security policy lets none lead elsewhere from a form that was sent without the script. */
export default function Consent() {
  const { url } = useLoaderData<typeof loader>();
  return (
    <Page title="Signing in" lead={`Taking you to ${new URL(url).host}…`}>
      <meta httpEquiv="refresh" content={`0; url=${url}`} />
      <p className="text-muted">
        If nothing happens,{' '}
        <a href={url} className="link">
          go there yourself
        </a>
        .
      </p>
    </Page>
  );
}
