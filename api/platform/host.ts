import type { IncomingHttpHeaders } from 'node:http';
import { isLocalhost } from '../../proto/environment.ts';
import { Refusal } from '../../proto/errors.ts';
import { environment, graftUrl, isLocalInstall } from './environment.ts';

const forwarding = [
  'forwarded',
  'x-forwarded-for',
  'x-forwarded-host',
  'x-forwarded-proto',
  'x-real-ip',
  'cf-connecting-ip',
];

function isOurs(host: string | string[] | undefined): boolean {
  if (host === graftUrl.host) return true;
  const url = URL.parse(`${graftUrl.protocol}//${host}`);
  return !!url && (isLocalInstall ? isLocalhost(url.hostname) : url.host === graftUrl.host);
}

/** Graft's address as the caller of an admitted request spells it: localhost has several names. */
export const calledOrigin = ({ host }: IncomingHttpHeaders): string =>
  (isLocalInstall && URL.parse(`${graftUrl.protocol}//${host}`)?.origin) || environment.GRAFT_URL;

/** Refuses a request that was meant for another name, or that a tunnel brought to a localhost install. */
export function hostRefusal(headers: IncomingHttpHeaders): Refusal | undefined {
  const forwarded = isLocalInstall && graftUrl.protocol === 'http:' && forwarding.some((name) => headers[name]);
  if (!forwarded && (isOurs(headers.host) || (!isLocalInstall && isOurs(headers['x-forwarded-host'])))) return;
  const cause = forwarded ? 'came through a proxy or a tunnel' : 'is for another host name';
  const next = 'To serve another address, set GRAFT_URL to it, and have any proxy pass the Host header on.';
  return new Refusal(
    'wrong_host',
    `This request ${cause}, but Graft answers at ${environment.GRAFT_URL} alone. ${next}`,
  );
}
