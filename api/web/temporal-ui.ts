import http from 'node:http';
import https from 'node:https';
import { pipeline } from 'node:stream';
import { type Request, type RequestHandler, Router } from 'express';
import { temporalPath } from '../../proto/console.ts';
import { Refusal } from '../../proto/errors.ts';
import { type Browsers, hasKey, isChange } from '../persons/browsers.ts';
import { environment, isLocalInstall } from '../platform/environment.ts';
import { sendRefusal } from '../platform/json.ts';

// The UI has inline scripts of its own. It still gets nothing from another site, and no site may frame it.
const policy = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'";

/** A read, though it is a POST. */
const QUERY = /^\/api\/v1\/namespaces\/\w[\w.-]*\/workflows\/[\w-]+\/query\/\w+$/;

/** The request's headers without Graft's session. The UI's one cookie guards its own forms. */
function headersFor({ headers: { host: _, cookie = '', ...headers } }: Request) {
  return { ...headers, cookie: cookie.match(/(?<=^|; )_csrf=[^;]*/)?.[0] ?? '' };
}

/** Temporal's UI, which has no sign-in of its own, for admins alone. Its address is the operator's, so no guard applies. */
export function temporalUi(browsers: Browsers): RequestHandler {
  return Router().use(temporalPath, (request, response, next) => {
    if (!environment.TEMPORAL_UI_URL) return next();
    const actor = browsers.actorOf(request);
    if (actor.kind === 'visitor') {
      return response.redirect(`/sign-in?${new URLSearchParams({ next: request.originalUrl })}`);
    }
    if (!actor.admin) throw new Refusal('forbidden', "Temporal's UI shows everyone's workflows, so it is for admins.");
    // Its forms cannot carry the browser's key.
    if (isLocalInstall && isChange(request) && !QUERY.test(request.path) && !hasKey(request)) {
      throw new Refusal('forbidden', "On localhost, Temporal's UI only reads here. Use its own address or its CLI.");
    }

    const ui = new URL(environment.TEMPORAL_UI_URL);
    const options = { method: request.method, path: temporalPath + request.url, headers: headersFor(request) };
    const forwarded = (ui.protocol === 'https:' ? https : http).request(ui, options, (reply) => {
      response.writeHead(reply.statusCode ?? 502, { ...reply.headers, 'content-security-policy': policy });
      pipeline(reply, response, () => {});
    });
    forwarded.on('error', () => {
      if (response.headersSent) response.destroy();
      else sendRefusal(response, new Refusal('unavailable', "Temporal's UI does not answer. Try again shortly."));
    });
    response.on('close', () => response.writableFinished || forwarded.destroy());
    request.pipe(forwarded);
  });
}
