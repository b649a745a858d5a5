import type { Effect } from '../../proto/capability.ts';
import { isRefusal, Refusal } from '../../proto/errors.ts';
import type { Egress } from '../egress/egress.ts';
import type { Reply } from '../egress/exchange.ts';
import { isDue, type Tokens } from './grants.ts';
import type { VendorAccess, VendorRequest } from './request.ts';
import { type SendOptions, Vendor } from './vendor.ts';

/** Gives tokens that are good, and are not the `rejected` ones. */
export type TokenSource = (rejected?: Tokens) => Promise<Tokens>;

interface Signed {
  tokens: Tokens;
  vendor: Vendor;
}

/** A line to a vendor whose access token is renewed when it expires, or when the vendor stops taking it. */
export class OauthVendor {
  readonly #unsigned: Vendor;
  readonly #sign: (rejected?: Tokens) => Promise<Signed>;
  #signed?: Signed;
  #signing?: Promise<Signed>;

  constructor(egress: Egress, access: VendorAccess, source: TokenSource) {
    this.#unsigned = new Vendor(egress, { ...access, credential: { scheme: 'none' } });
    this.#sign = async (rejected) => {
      const tokens = await source(rejected);
      const otherSecrets = [...(access.otherSecrets ?? []), tokens.refreshToken ?? ''];
      const credential = { scheme: 'bearer', secret: tokens.accessToken } as const;
      this.#signed = { tokens, vendor: new Vendor(egress, { ...access, credential, otherSecrets }) };
      return this.#signed;
    };
  }

  owns(url: URL): boolean {
    return this.#unsigned.owns(url);
  }

  requireOwn(url: URL): void {
    this.#unsigned.requireOwn(url);
  }

  async send(request: VendorRequest, effect: Effect, options?: SendOptions): Promise<Reply> {
    const { tokens, vendor } = await this.#current();
    const reply = await vendor.send(request, effect, options);
    if (reply.status !== 401) return reply;
    const renewed = await this.#current(tokens);
    if (effect === 'read') return renewed.vendor.send(request, effect, options);
    const message =
      'The vendor answered 401, and Graft has renewed its token. A write is never sent twice: call again.';
    throw new Refusal('vendor_error', message, { status: 401 });
  }

  /** A spec or docs may be public, and so can be read before the person has signed in. */
  readonly read: Vendor['read'] = async (request, what) => {
    const signed = await this.#current().catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
    });
    return (signed?.vendor ?? this.#unsigned).read(request, what);
  };

  /** Calls that arrive together share one renewal. */
  async #current(rejected?: Tokens): Promise<Signed> {
    const signed = this.#signed;
    if (signed && signed.tokens.accessToken !== rejected?.accessToken && !isDue(signed.tokens)) return signed;
    this.#signing ??= this.#sign(rejected).finally(() => {
      this.#signing = undefined;
    });
    return this.#signing;
  }
}
