import { randomUUID } from 'node:crypto';
import { readdir, rm, stat, statfs, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { getCACertificates } from 'node:tls';
import { Refusal } from '../../proto/errors.ts';
import { limits, second } from '../../proto/limits.ts';
import type { Egress } from '../egress/egress.ts';
import { openProxy } from '../egress/proxy.ts';
import { type Config, type Exit, gitFailed, type Place, tryGit } from './process.ts';
import type { Remote } from './types.ts';

const MISSING = /repository '.*' not found|returned error: 404|is this a git repository/;
const REDIRECTED = /returned error: 30\d/;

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
  if (MISSING.test(stderr)) {
    return new Refusal('not_found', `There is no repository at ${url} that Graft may read. Check the address.`);
  }
  if (REDIRECTED.test(stderr)) {
    return new Refusal('not_found', `${url} redirects elsewhere. Use its new address.`);
  }
  if (/certificate|SSL certif/.test(stderr)) {
    return new Refusal('git_failed', `The certificate of ${url} is not trusted. An admin can add its CA in Settings.`);
  }
  const failure = gitFailed(command, stderr);
  const passing = /unable to access|RPC failed|early EOF|hung up|unexpected disconnect/.test(stderr);
  return passing ? new Refusal('unreachable', `${failure.message}. Try again later.`) : failure;
}

const authorizationOf = ({ credential }: Remote) =>
  credential && Buffer.from(`${credential.username || 'x-access-token'}:${credential.secret}`).toString('base64');

/** Where a repository has moved to. Its credential goes along only within its own host. */
async function movedTo({ signal }: Place, egress: Egress, remote: Remote): Promise<Remote | undefined> {
  const url = new URL(`${remote.url.replace(/\/$/, '')}/info/refs?service=git-upload-pack`);
  const headers = { authorization: `Basic ${authorizationOf(remote)}`, 'git-protocol': 'version=2' };
  const { location } = (await egress.send({ method: 'GET', url, headers, signal })).headers;
  const next = URL.parse(String(location), url.href);
  const path = location && next && /^(.*)\/info\/refs$/.exec(next.pathname)?.[1];
  if (!path) return undefined;
  return { url: next.origin + path, credential: next.origin === url.origin ? remote.credential : undefined };
}

/** Runs a git command that talks to `remote`, through the guard. What it prints has the credential masked. */
export async function tryRemote(
  place: Place,
  egress: Egress,
  remote: Remote,
  command: (url: string) => string[],
): Promise<Exit> {
  let exit = await tryAddress(place, egress, remote, command);
  for (let [at, hops] = [remote, 0]; exit.code !== 0 && hops < limits.egress.redirects; hops++) {
    // A plain host may serve a repository only under the name that has no `.git`.
    const bare = MISSING.test(exit.stderr) && at.url.endsWith('.git') && { ...at, url: at.url.slice(0, -4) };
    const next = bare || (at.credential && REDIRECTED.test(exit.stderr) && (await movedTo(place, egress, at)));
    // Nothing is pushed to a host other than the one that was named.
    if (!next || (next.credential !== at.credential && command('')[0] === 'push')) break;
    at = next;
    exit = await tryAddress(place, egress, at, command);
  }
  return exit;
}

async function tryAddress(
  place: Place,
  egress: Egress,
  remote: Remote,
  command: (url: string) => string[],
): Promise<Exit> {
  const address = addressOf(remote);
  const basic = authorizationOf(remote);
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
    ...(basic && { 'http.extraHeader': `Authorization: Basic ${basic}` }),
    ...(caFile && { 'http.sslCAInfo': caFile }),
  };
  const secrets = [basic, remote.credential?.secret, new URL(proxy.url).password];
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

async function refusalOfPack(file: string): Promise<Refusal | undefined> {
  const [{ size }, { bavail, bsize }] = await Promise.all([stat(file), statfs(file)]);
  if (size > limits.git.packBytes) {
    const most = `${limits.git.packBytes / 2 ** 30} GB`;
    return new Refusal('too_large', `The repository is over ${most}, which is all that Graft fetches.`);
  }
  if (bavail * bsize >= limits.data.freeBytes) return;
  return new Refusal('too_large', "The repository does not fit on Graft's disk. Have an admin free some space.");
}

/** Stops a fetch once the pack that it is writing outgrows the limit or the disk; git has no such setting for a client. */
export async function withinPackLimit<T>(place: Place, fetch: (place: Place) => Promise<T>): Promise<T> {
  const folder = join(place.cwd, 'objects/pack');
  const over = new AbortController();
  const measure = async () => {
    for (const name of (await readdir(folder)).filter((each) => each.startsWith('tmp_pack_'))) {
      const refusal = await refusalOfPack(join(folder, name));
      if (!refusal) continue;
      await rm(join(folder, name));
      over.abort(refusal);
    }
  };
  // A pack that was finished meanwhile is gone from under its name.
  const watch = setInterval(() => measure().catch(() => {}), second);
  try {
    const signal = AbortSignal.any([over.signal, ...(place.signal ? [place.signal] : [])]);
    return await fetch({ ...place, signal, config: { ...place.config, 'fetch.unpackLimit': '1' } });
  } finally {
    clearInterval(watch);
  }
}
