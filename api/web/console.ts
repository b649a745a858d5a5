import { randomBytes } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import express, { type RequestHandler, Router } from 'express';
import type { RouterContextProvider, ServerBuild } from 'react-router';
import type { ConsoleDoor } from '../../proto/console.ts';
import type { Browsers } from '../persons/browsers.ts';
import { environment } from '../platform/environment.ts';
import { log } from '../platform/log.ts';

const built = new URL('../../console/', import.meta.url);

/** Addresses that Nest's controllers answer. */
const otherDoors = /^\/(api|oauth|\.well-known|metrics)(\/|$)/;

type ConsoleBuild = ServerBuild & { entry: { module: { loadContext(door: ConsoleDoor): RouterContextProvider } } };

const policy = (nonce: string, formsGoTo = "'self'") =>
  [
    "default-src 'none'",
    `script-src 'self' 'nonce-${nonce}'`,
    `style-src 'self' 'nonce-${nonce}'`,
    ...['img-src', 'font-src', 'connect-src'].map((kind) => `${kind} 'self'`),
    `form-action ${formsGoTo}`,
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; ');

async function loadPages(browsers: Browsers): Promise<RequestHandler> {
  const build: ConsoleBuild = await import(new URL('server/index.js', built).href);
  const { createRequestHandler } = await import('@react-router/express');
  return createRequestHandler({
    build,
    mode: 'production',
    getLoadContext(request, response) {
      const nonce = randomBytes(16).toString('base64');
      response.set({ 'Content-Security-Policy': policy(nonce), 'Cache-Control': 'no-store' });
      return build.entry.module.loadContext({
        call: (name, input, change) => browsers.call(request, name, input, change),
        nonce,
        letFormsLeave: () => void response.set('Content-Security-Policy', policy(nonce, '*')),
        temporalNamespace: environment.TEMPORAL_UI_URL ? environment.TEMPORAL_NAMESPACE : null,
        report: (error) => log.error({ err: error }, 'A page failed'),
      });
    },
  });
}

/** The console's scripts and styles. Their names hold a hash of their content, so they never go stale. */
export const consoleAssets = (): RequestHandler =>
  Router().use(
    '/assets',
    express.static(fileURLToPath(new URL('client/assets', built)), { immutable: true, maxAge: '1y', index: false }),
  );

/** The console's pages. React is loaded by the first of them, so that a process which serves only agents does without. */
export function consolePages(browsers: Browsers): RequestHandler {
  let pages: Promise<RequestHandler> | undefined;
  return async (request, response, next) => {
    if (otherDoors.test(request.path)) return next();
    pages ??= loadPages(browsers);
    await (await pages)(request, response, next);
  };
}
