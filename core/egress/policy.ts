import { networkInterfaces } from 'node:os';
import ipaddr from 'ipaddr.js';
import { Refusal } from '../../proto/errors.ts';

export interface EgressPolicy {
  /** Private `host` or `host:port` entries that an admin allowed. */
  allowedHosts: readonly string[];
  /** Ports on this machine that are Graft's own. */
  ownPorts: readonly number[];
  /** Private CA certificates (PEM), trusted beside the system's. */
  ca?: string;
}

export interface Target {
  /** As `URL.hostname` gives it: lower case, IPv6 in brackets. */
  hostname: string;
  port: number;
  /** Whether it is reached without TLS. */
  plain: boolean;
}

export function targetOf(url: URL): Target {
  if (url.protocol !== 'https:' && url.protocol !== 'http:') {
    throw new Refusal('address_refused', `Graft does not follow ${url.protocol} addresses. Use an https address.`);
  }
  const plain = url.protocol === 'http:';
  return { hostname: url.hostname, port: Number(url.port) || (plain ? 80 : 443), plain };
}

const ALLOW = 'An admin can allow it under Settings → Network.';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** On a network with IPv6 alone, every IPv4 host resolves to its address behind the NAT64 prefix. */
function destinationOf(text: string): Address {
  const address = ipaddr.process(text);
  const translated = address.kind() === 'ipv6' && address.match(ipaddr.parseCIDR('64:ff9b::/96'));
  return translated ? ipaddr.fromByteArray(address.toByteArray().slice(-4)) : address;
}

const isPublic = (address: Address) =>
  address.range() === 'unicast' && (address.kind() === 'ipv4' || address.match(ipaddr.parseCIDR('2000::/3')));

function isThisMachine(address: Address): boolean {
  if (['loopback', 'unspecified'].includes(address.range())) return true;
  const own = Object.values(networkInterfaces()).flat();
  return own.some((face) => face?.address === address.toString());
}

/**
 * Why the policy refuses a target that resolved to these addresses, if it does.
 * `allowHost` in the refusal's details is the entry that would open it.
 */
export function refusalFor(policy: EgressPolicy, target: Target, addresses: readonly string[]): Refusal | undefined {
  const allowHost = `${target.hostname}:${target.port}`;
  const parsed = addresses.map(destinationOf);
  const local = parsed.some(isThisMachine);
  if (local && policy.ownPorts.includes(target.port)) {
    return new Refusal('address_refused', `${allowHost} is one of Graft's own ports, which cannot be allowed.`);
  }
  // This machine's services are opened one port at a time.
  if (policy.allowedHosts.includes(allowHost) || (!local && policy.allowedHosts.includes(target.hostname))) return;
  if (local || !parsed.every(isPublic)) {
    const where = local ? 'a private address on this machine' : 'a private address';
    return new Refusal('address_refused', `${allowHost} resolves to ${where}. ${ALLOW}`, { allowHost });
  }
  if (target.plain) {
    return new Refusal('address_refused', `${allowHost} would be reached by plain http. Use https. ${ALLOW}`, {
      allowHost,
    });
  }
}
