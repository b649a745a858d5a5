import { renderToReadableStream } from 'react-dom/server';
import {
  type EntryContext,
  type HandleErrorFunction,
  isRouteErrorResponse,
  RouterContextProvider,
  ServerRouter,
} from 'react-router';
import type { ConsoleDoor } from '../proto/console.ts';
import { Nonce } from './door/browser-key.tsx';
import { doorContext } from './door/graft.server.ts';

/** Called by the API, which cannot name this bundle's context itself. */
export const loadContext = (door: ConsoleDoor) => new RouterContextProvider(new Map([[doorContext, door]]));

export const handleError: HandleErrorFunction = (error, { request, context }) => {
  if (!request.signal.aborted && !isRouteErrorResponse(error)) context.get(doorContext).report(error);
};

export default async function renderPage(
  request: Request,
  status: number,
  headers: Headers,
  router: EntryContext,
  context: RouterContextProvider,
) {
  const { nonce, report } = context.get(doorContext);
  const page = await renderToReadableStream(
    <Nonce value={nonce}>
      <ServerRouter context={router} url={request.url} nonce={nonce} />
    </Nonce>,
    { nonce, onError: report },
  );
  await page.allReady;
  headers.set('Content-Type', 'text/html; charset=utf-8');
  return new Response(page, { status, headers });
}
