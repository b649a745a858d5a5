import { isLocalhost } from '../../proto/environment.ts';
import { limits } from '../../proto/limits.ts';
import type { ClientView } from '../../proto/oauth.ts';
import { environment } from '../platform/environment.ts';

const products = [
  { product: 'Claude', named: /claude|anthropic/i, hosts: ['claude.ai', 'claude.com'] },
  { product: 'ChatGPT', named: /chatgpt|openai/i, hosts: ['chatgpt.com'] },
] as const;

/** `URL.origin` has nothing for an app's own scheme. */
export function originOf(address: string): string {
  const { protocol, host } = new URL(address);
  return `${protocol}//${host}`;
}

const allOn = (hosts: readonly string[], origins: string[]) =>
  origins.every((origin) => hosts.some((host) => origin === `https://${host}`));

/** One address elsewhere would let someone other than the chat host hold the client's tokens. */
export const isTrusted = (origins: string[]): boolean => allOn(environment.GRAFT_CHAT_HOSTS, origins);

const isWeb = ({ protocol }: URL) => protocol === 'https:' || protocol === 'http:';

export function placeOf(redirect: URL, origins = [originOf(redirect.href)]): ClientView['place'] {
  return isTrusted(origins) ? 'chat' : !isWeb(redirect) || isLocalhost(redirect.hostname) ? 'computer' : 'site';
}

export function clientViewOf(givenName: string | undefined, origins: string[], redirect: string): ClientView {
  const url = new URL(redirect);
  const returnsTo = isWeb(url) ? url.host : originOf(redirect);
  const place = placeOf(url, origins);
  const name = givenName ?? returnsTo.slice(0, limits.oauth.nameLength);
  const letters = name.normalize('NFKD').replace(/[^a-z]/gi, '');
  const claimed = products.find(({ named, hosts }) => named.test(letters) && !allOn(hosts, [originOf(redirect)]));
  // Claude Code does run on the person's computer.
  const poses = claimed && !(place === 'computer' && /^claudecode/i.test(letters));
  return { name, returnsTo, place, posesAs: poses ? { product: claimed.product, host: claimed.hosts[0] } : null };
}
