import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect, isIP, type LookupFunction, type Socket } from 'node:net';
import { connect as connectTls, getCACertificates } from 'node:tls';
import { Agent, type buildConnector, fetch } from 'undici';
import { isRefusal, messageOf, Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { exchange, type Outgoing, type Reply } from './exchange.ts';
import { type EgressPolicy, refusalFor, type Target, targetOf } from './policy.ts';

const bare = (hostname: string) => hostname.replace(/^\[|\]$/g, '');

/** Marks a failure that came before any byte of the request left. */
const unsent = ({ hostname, port }: Target, error: unknown) =>
  new Refusal('unreachable', `Could not connect to ${hostname}:${port} (${messageOf(error)}). Check the address.`, {
    unsent: true,
  });

/** The one way out. Addresses are judged as each socket opens, so no name or redirect can lead around the guard. */
export class Egress {
  readonly policy: EgressPolicy;
  readonly #agent: Agent;
  readonly #ca: string[] | undefined;

  constructor(policy: EgressPolicy) {
    this.policy = policy;
    this.#ca = policy.ca ? [...getCACertificates(), policy.ca] : undefined;
    this.#agent = new Agent({
      allowH2: false,
      connect: (options, connected) =>
        void this.#open(options).then(
          (socket) => connected(null, socket),
          (error: Error) => connected(error, null),
        ),
    });
  }

  /** One request and its whole, decompressed reply. It follows no redirect and never retries. */
  send(request: Outgoing): Promise<Reply> {
    return exchange(this.#agent, request);
  }

  /** For libraries that take a `fetch`. Each redirect that it follows passes the guard too. */
  readonly fetch = (async (...[input, init]: Parameters<typeof fetch>) => {
    try {
      return await fetch(input, { ...init, dispatcher: this.#agent });
    } catch (error) {
      throw error instanceof Error && isRefusal(error.cause) ? error.cause : error;
    }
  }) as unknown as typeof globalThis.fetch;

  /** Resolves a target and refuses it as a connection would, without connecting. */
  async check(target: Target): Promise<LookupAddress[]> {
    const addresses = await lookup(bare(target.hostname), { all: true }).catch((error: unknown) => {
      throw unsent(target, error);
    });
    const refusal = refusalFor(
      this.policy,
      target,
      addresses.map(({ address }) => address),
    );
    if (refusal) throw refusal;
    return addresses;
  }

  /** A TCP socket to the very addresses that were judged. */
  async connect(target: Target): Promise<Socket> {
    const addresses = await this.check(target);
    const judged: LookupFunction = (_hostname, _options, found) => found(null, addresses);
    const host = bare(target.hostname);
    const socket = connect({ host, port: target.port, lookup: judged, autoSelectFamily: true, noDelay: true });
    return ready(socket, 'connect', target);
  }

  /** Lets requests under way finish, then closes the sockets. */
  close(): Promise<void> {
    return this.#agent.close();
  }

  async #open({ protocol, host }: buildConnector.Options): Promise<Socket> {
    const target = targetOf(new URL(`${protocol}//${host}`));
    const socket = await this.connect(target);
    if (target.plain) return socket;
    const name = bare(target.hostname);
    const secure = connectTls({ socket, host: name, servername: isIP(name) ? undefined : name, ca: this.#ca });
    return ready(secure, 'secureConnect', target);
  }
}

async function ready(socket: Socket, event: string, target: Target): Promise<Socket> {
  try {
    await once(socket, event, { signal: AbortSignal.timeout(limits.egress.connectMs) });
    return socket;
  } catch (error) {
    socket.destroy();
    throw unsent(target, error instanceof AggregateError ? error.errors[0] : error);
  }
}
