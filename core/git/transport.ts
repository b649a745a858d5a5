import { randomUUID } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { getCACertificates } from 'node:tls';
import { Refusal } from '../../proto/errors.ts';
import { limits, second } from '../../proto/limits.ts';
import type { Egress } from '../egress/egress.ts';
import { openProxy } from '../egress/proxy.ts';
import { type Config, type Exit, gitFailed, type Place, tryGit } from './process.ts';
import type { Remote } from './types.ts';

function addressOf({ url }: Remote): URL {
  const address = URL.parse(url);
  if (address && /^https?:$/.test(address.protocol) && !address.username && !address.password) return address;
  throw new Refusal('invalid_input', 'A repository needs an https address with no credential in it.');
}

/** Git's complaint, as a refusal that names the next step. */
export function remoteFailure(remote: Remote, command: string, stderr: string): Refusal {
  const { url, credential } = remote;
  if (/could not read (Username|Password)|Authentication failed|returned error: 401/.test(stderr)) {
    return credential
      ? new Refusal('unauthenticated', `${url} refused the git host's credential. Enter a new one in the console.`)
      : new Refusal('unauthenticated', `${url} is private or does not exist. Check it, or add its git host.`);
  }
  if (/returned error: 403/.test(stderr)) {
    const right = command === 'push' ? 'write' : 'read';
    return new Refusal('forbidden', `The credential may not ${right} ${url}. Give it that right, or enter another.`);
  }
  if (/repository '.*' not found|returned error: 404|is this a git repository/.test(stderr)) {
    return new Refusal('not_found', `There is no repository at ${url} that Graft may read. Check the address.`);
  }
  if (/returned error: 30\d/.test(stderr)) {
    return new Refusal('not_found', `${url} redirects elsewhere, and a credential never follows. Use its new address.`);
  }
  if (/certificate|SSL certif/.test(stderr)) {
    return new Refusal('git_failed', `The certificate of ${url} is not trusted. An admin can add its CA in Settings.`);
  }
  if (/exceeds maximum allowed size/.test(stderr)) {
    return new Refusal('too_large', `${url} is larger than Graft fetches (${limits.git.packBytes / 2 ** 30} GB).`);
  }
  const failure = gitFailed(command, stderr);
  const passing = /unable to access|RPC failed|early EOF|hung up|unexpected disconnect/.test(stderr);
  return passing ? new Refusal('unreachable', `${failure.message}. Try again later.`) : failure;
}

/** Runs a git command that talks to `remote`, through the guard. What it prints has the credential masked. */
export async function tryRemote(
  place: Place,
  egress: Egress,
  remote: Remote,
  command: (url: string) => string[],
): Promise<Exit> {
  const address = addressOf(remote);
  const { credential } = remote;
  const basic = credential && Buffer.from(`${credential.username || 'x-access-token'}:${credential.secret}`);
  const caFile = egress.policy.ca && join(place.cwd, `tmp_ca_${randomUUID()}`);
  const proxy = await openProxy(egress);
  const config: Config = {
    ...place.config,
    'protocol.https.allow': 'always',
    'protocol.http.allow': 'always',
    'http.proxy': proxy.url,
    'http.proxyAuthMethod': 'basic',
    'http.lowSpeedLimit': '1',
    'http.lowSpeedTime': String(limits.git.stallMs / second),
    // After a redirect, git would send the header to the new host.
    'http.followRedirects': basic ? 'false' : 'initial',
    ...(basic && { 'http.extraHeader': `Authorization: Basic ${basic.toString('base64')}` }),
    ...(caFile && { 'http.sslCAInfo': caFile }),
  };
  const secrets = [basic?.toString('base64'), credential?.secret, new URL(proxy.url).password];
  const mask = (text: string) =>
    secrets.reduce<string>((masked, secret) => (secret ? masked.replaceAll(secret, '[secret]') : masked), text);
  try {
    if (caFile) await writeFile(caFile, [...getCACertificates(), egress.policy.ca].join('\n'));
    const exit = await tryGit({ ...place, config }, command(address.href));
    if (exit.code === 0) return exit;
    const refusal = proxy.refusal();
    if (refusal) throw refusal;
    return { code: exit.code, stdout: Buffer.from(mask(exit.stdout.toString())), stderr: mask(exit.stderr) };
  } finally {
    await Promise.all([proxy.close(), caFile && rm(caFile, { force: true })]);
  }
}
