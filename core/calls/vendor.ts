import type { Effect } from '../../proto/capability.ts';
import { isRefusal, messageOf, Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import type { Egress } from '../egress/egress.ts';
import type { Outgoing, Reply } from '../egress/exchange.ts';
import { isOwnHost } from './address.ts';
import { classify } from './classify.ts';
import { Mask } from './mask.ts';
import { inUtf8 } from './reply.ts';
import type { Credential, VendorAccess, VendorRequest } from './request.ts';

export type SendOptions = Pick<Outgoing, 'signal' | 'timeoutMs' | 'maxBytes'>;
export type Document = Reply & { url: URL };

const USUAL_HEADERS = { 'user-agent': 'graft', 'accept-encoding': 'gzip, br' };
/** Headers that say where a request goes and where it ends are the transport's alone. */
const FRAMING_HEADERS = ['host', 'content-length', 'transfer-encoding', 'connection', 'upgrade', 'expect'];
const REDIRECTS = [301, 302, 303, 307, 308];
/** A secret such as `admin` or `1234` may be a part of a spec, which masking it would damage. */
const ORDINARY = /^([a-z]{1,11}|\d{1,11})$/i;

/** With no user name, a secret may be the whole `key:X` of a vendor whose key goes in the user name's place. */
const basicPair = (username: string, secret: string) =>
  Buffer.from(!username && secret.includes(':') ? secret : `${username}:${secret}`).toString('base64');

/** Either half of such a pair may be the key. The other is often a filler, such as `X`. */
const halvesOf = (pair: string) => pair.split(/:(.*)/).filter((half) => half.length > 1);

function headersOf(credential: Credential): Record<string, string> {
  switch (credential.scheme) {
    case 'bearer':
      return { authorization: `Bearer ${credential.secret}` };
    case 'basic':
      return { authorization: `Basic ${basicPair(credential.username, credential.secret)}` };
    case 'header': {
      // "token" and "token " mean the same; "Token token=" takes no space.
      const prefix = (credential.prefix ?? '').replace(/(?<=[a-z\d])$/i, ' ');
      return { [credential.name.toLowerCase()]: prefix + credential.secret };
    }
    default:
      return {};
  }
}

function secretsOf({ credential, otherSecrets = [] }: VendorAccess): string[] {
  if (credential.scheme === 'none') return [...otherSecrets];
  if (credential.scheme !== 'basic') return [credential.secret, ...otherSecrets];
  const { username, secret } = credential;
  return [
    basicPair(username, secret).replace(/=+$/, ''),
    secret,
    ...(username ? [] : halvesOf(secret)),
    ...otherSecrets,
  ];
}

/** Names of the headers and query parameters that a connection adds itself. */
export function suppliedBy({ credential, headers = {} }: Pick<VendorAccess, 'credential' | 'headers'>): string[] {
  return [...Object.keys(headers), ...('name' in credential ? [credential.name] : Object.keys(headersOf(credential)))];
}

function withParameter(url: URL, name: string, value?: string): URL {
  const key = encodeURIComponent(name);
  const pairs = url.search
    .slice(1)
    .split('&')
    .filter((pair) => pair && pair.split('=')[0] !== key);
  if (value !== undefined) pairs.push(`${key}=${encodeURIComponent(value)}`);
  return new URL(`${url.origin}${url.pathname}${pairs.length > 0 ? '?' : ''}${pairs.join('&')}`);
}

const acts = (url: URL) => classify({ method: 'GET', url, headers: {} }).effect !== 'read';

/** A connection's line to its vendor: the one place where a secret joins a request, and leaves a reply. */
export class Vendor {
  readonly #egress: Pick<Egress, 'send'>;
  readonly #access: VendorAccess;
  readonly #base: URL;
  readonly #added: Record<string, string> = {};
  readonly #mask: Mask;

  constructor(egress: Pick<Egress, 'send'>, access: VendorAccess) {
    this.#egress = egress;
    this.#access = access;
    this.#base = new URL(access.baseUrl);
    for (const [name, value] of Object.entries(access.headers ?? {})) this.#added[name.toLowerCase()] = value;
    Object.assign(this.#added, headersOf(access.credential));
    this.#mask = new Mask(secretsOf(access));
  }

  owns(url: URL): boolean {
    return isOwnHost(url, this.#base, this.#access.hosts);
  }

  requireOwn(url: URL): void {
    if (this.owns(url)) return;
    const hosts = [this.#base.host, ...(this.#access.hosts ?? [])].join(', ');
    const next = 'The person can add a host to the connection in the console.';
    throw new Refusal('address_refused', `${url.origin} is not on this connection (${hosts}). ${next}`);
  }

  mask(text: string): string {
    return this.#mask.text(text);
  }

  /** Sends a tool's request. A read follows redirects; a write is sent once, whatever happens. */
  async send(request: VendorRequest, effect: Effect, options?: SendOptions): Promise<Reply> {
    this.requireOwn(request.url);
    const outgoing = options ? { ...request, ...options } : request;
    try {
      const reply = effect === 'read' ? await this.#follow(outgoing, true) : await this.#write(outgoing);
      return masked(reply, this.#mask);
    } catch (error) {
      throw this.#maskedError(error);
    }
  }

  /** Reads a spec or a page of docs from any host that the guard admits. Only the connection's hosts get the secret. */
  readonly read = async (request: Outgoing, what: 'spec' | 'docs' = 'spec'): Promise<Document> => {
    try {
      const reply = await this.#follow(request, false);
      const mask = new Mask(secretsOf(this.#access).filter((secret) => what === 'docs' || !ORDINARY.test(secret)));
      return { ...masked(reply, mask), url: reply.url };
    } catch (error) {
      throw this.#maskedError(error);
    }
  };

  /** An address that was not `judged` may be a stranger's choice, so it gets no secret if it would write. */
  #leave(request: Outgoing, judged: boolean): Promise<Reply> {
    const { credential } = this.#access;
    const owned = this.owns(request.url) && (judged || !acts(request.url));
    const headers: Record<string, string> = {
      ...USUAL_HEADERS,
      ...request.headers,
      ...(owned ? this.#added : undefined),
    };
    for (const name of FRAMING_HEADERS) if (name in headers) delete headers[name];
    if (owned && this.#added.cookie && request.headers?.cookie) headers.cookie += `; ${request.headers.cookie}`;
    // A constant Content-Type would lose a multipart body's boundary.
    if (this.#added['content-type'] && request.headers?.['content-type']) {
      headers['content-type'] = request.headers['content-type'];
    }
    const inQuery = owned && credential.scheme === 'query';
    const url = inQuery ? withParameter(request.url, credential.name, credential.secret) : request.url;
    return this.#egress.send({ ...request, url, headers });
  }

  async #write(request: Outgoing): Promise<Reply> {
    request.signal?.throwIfAborted();
    try {
      return await this.#leave(request, true);
    } catch (error) {
      if (isRefusal(error, 'address_refused') || (isRefusal(error) && error.details.unsent)) throw error;
      const cause = messageOf(error).replace(/\. [^.]*\.$/, '');
      const next = 'It may have taken effect: check with a read before sending it again.';
      throw new Refusal('outcome_unknown', `The write left, but no whole reply came back (${cause}). ${next}`);
    }
  }

  async #follow(first: Outgoing, firstJudged: boolean): Promise<Document> {
    let [request, judged] = [first, firstJudged];
    for (let hops = 0; hops <= limits.egress.redirects; hops++) {
      let reply: Reply;
      try {
        reply = await this.#leave(request, judged);
      } catch (error) {
        // A kept connection that the vendor had just closed. A read is safe to send again.
        if (!isRefusal(error, 'unreachable') || error.details.unsent) throw error;
        reply = await this.#leave(request, judged);
      }
      const { status, headers, body } = reply;
      const target =
        REDIRECTS.includes(status) && headers.location && URL.parse(`${headers.location}`, request.url.href);
      if (!target) return { status, headers, body, url: request.url };
      request = this.#redirected(request, status, target);
      judged &&= this.owns(request.url);
    }
    throw new Refusal('vendor_error', `${first.url.host} keeps redirecting. Check the connection's base URL.`);
  }

  #redirected(request: Outgoing, status: number, target: URL): Outgoing {
    const { credential } = this.#access;
    const echoed = credential.scheme === 'query' && target.searchParams.get(credential.name) === credential.secret;
    const url = echoed ? withParameter(target, credential.name) : target;
    const next = status === 303 && request.method !== 'HEAD' ? { ...request, method: 'GET', body: undefined } : request;
    if (this.owns(url)) return { ...next, url };
    if (next.body !== undefined || this.mask(url.href) !== url.href) {
      const what = next.body === undefined ? 'the secret' : "the request's body";
      const fix = 'If that host is right, the person can add it to the connection.';
      throw new Refusal('address_refused', `The vendor's redirect would take ${what} to ${url.host}. ${fix}`);
    }
    return { ...next, url, headers: { accept: request.headers?.accept ?? '*/*' } };
  }

  #maskedError(error: unknown): unknown {
    if (!isRefusal(error)) return error;
    return new Refusal(error.code, this.mask(error.message), JSON.parse(this.mask(JSON.stringify(error.details))));
  }
}

function masked(received: Reply, mask: Mask): Reply {
  const { status, headers, body } = inUtf8(received);
  for (const name in headers) {
    const value = headers[name] ?? '';
    headers[name] = typeof value === 'string' ? mask.text(value) : value.map((one) => mask.text(one));
  }
  // A session that the secret opened is as good as the secret.
  if (headers['set-cookie']) delete headers['set-cookie'];
  return { status, headers, body: mask.bytes(body) };
}
