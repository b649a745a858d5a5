import { execFile } from 'node:child_process';
import { chown, mkdir, mkdtemp, open, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { promisify } from 'node:util';
import { day } from '../../proto/limits.ts';
import { Egress } from '../egress/egress.ts';
import type { EgressPolicy } from '../egress/policy.ts';
import { openProxy } from '../egress/proxy.ts';
import { type Confinement, confine, type Ending, NOBODY } from './bubblewrap.ts';
import { CACHE, CHECKOUT, HOME, installVariables, PROXY_PORT, RUN, testVariables, variables } from './layout.ts';
import type { Registries } from './registries.ts';
import { quote } from './shell.ts';

const system = (program: string, ...args: string[]) =>
  promisify(execFile)(program, args, { env: { PATH: '/usr/bin:/bin:/usr/sbin' } });

/** Removes a folder that a jail wrote to, where a run may have left folders that even their owner cannot change. */
export async function removeJailed(dir: string): Promise<void> {
  await rm(dir, { recursive: true, force: true }).catch(async () => {
    await system('chmod', '-R', 'u+rwx', '--', dir).catch(() => {});
    await system('rm', '-rf', '--', dir);
  });
}

/** Cells that a killed worker left behind. No run lasts a day. */
async function sweep(workDir: string): Promise<void> {
  for (const name of await readdir(workDir)) {
    const stats = name.startsWith('cell-') && (await stat(join(workDir, name)).catch(() => undefined));
    if (stats && stats.mtimeMs < Date.now() - day) await removeJailed(join(workDir, name));
  }
}

export interface CellSetup extends Pick<Confinement, 'toolchains' | 'allowed' | 'signal'> {
  bwrap: string;
  workDir: string;
  dir: string;
  env: Record<string, string>;
}

/** One checkout's stay in the jail: a home that lasts from its install step to its tests, and nothing longer. */
export class Cell implements AsyncDisposable {
  readonly #setup: CellSetup;
  readonly #root: string;

  private constructor(setup: CellSetup, root: string) {
    this.#setup = setup;
    this.#root = root;
  }

  static async open(setup: CellSetup): Promise<Cell> {
    await mkdir(setup.workDir, { recursive: true, mode: 0o700 });
    await sweep(setup.workDir);
    if (NOBODY) await system('chown', '-hRP', `${NOBODY}:${NOBODY}`, '--', setup.dir);
    return new Cell(setup, await mkdtemp(join(setup.workDir, 'cell-')));
  }

  /** Runs a command that may reach, through the guard, what the policy allows and the registries. */
  async install(command: string, policy: EgressPolicy, registries: Registries, cacheDir?: string) {
    for (const [path, content] of Object.entries(registries.files)) await this.#write(join('home', path), content);
    await this.#write('install/run/ca.pem', [...registries.certificates, policy.ca ?? ''].join('\n'));
    const relay = `relay.m${extname(import.meta.url).slice(1)}`;
    await this.#write(
      `install/run/${relay}`,
      await readFile(new URL(`relay${extname(import.meta.url)}`, import.meta.url)),
    );
    const cache = cacheDir ?? join(this.#root, 'cache');
    await this.#folder(cache);

    // A socket's path has room for 107 bytes, so its folder is named by a descriptor.
    await using folder = await open(join(this.#root, 'install/run'));
    const egress = new Egress({ ...policy, allowedHosts: [...policy.allowedHosts, ...registries.hosts] });
    await using proxy = await openProxy(egress, `/proc/self/fd/${folder.fd}/proxy`);
    await handOver(proxy.url);
    const ending = await this.#run('install', command, {
      env: { ...installVariables, ...registries.env },
      argv: [process.execPath, `${RUN}/${relay}`, `${RUN}/proxy`, String(PROXY_PORT)],
      readable: Object.fromEntries(registries.folders.map((path) => [path, path])),
      writable: { [CACHE]: cache },
    });
    return { ...ending, refusal: proxy.refusal() };
  }

  /** Runs a command that has only its own loopback. */
  test(command: string): Promise<Ending> {
    return this.#run('test', command, { env: testVariables, argv: ['/bin/sh'], readable: {}, writable: {} });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return removeJailed(this.#root);
  }

  async #run(
    step: 'install' | 'test',
    command: string,
    own: Pick<Confinement, 'argv' | 'readable' | 'writable'> & { env: Record<string, string> },
  ): Promise<Ending> {
    const { bwrap, dir, toolchains, allowed, signal } = this.#setup;
    const at = (path: string) => join(this.#root, step, path);
    // Variables are set by a script inside, so that none of them acts on the programs that build the jail.
    const env = { ...variables(toolchains), ...own.env, ...this.#setup.env };
    const exports = Object.entries(env).map(([name, value]) => `export ${quote(`${name}=${value}`)}\n`);
    const [user, group] = [NOBODY ?? process.getuid?.(), NOBODY ?? process.getgid?.()];
    const etc = {
      passwd: `root:x:0:0::/:/bin/sh\ngraft:x:${user}:${group}::${HOME}:/bin/sh\n`,
      group: `root:x:0:\ngraft:x:${group}:\n`,
      hosts: '127.0.0.1 localhost jail\n::1 localhost\n',
    };
    await Promise.all([
      this.#folder(join(this.#root, 'home')),
      this.#folder(at('tmp')).then(() => system('mkfifo', '-m', '666', at('output'))),
      this.#write(`${step}/run/step`, `${exports.join('')}cd ${CHECKOUT} && exec /bin/sh -ec ${quote(command)}\n`),
      ...Object.entries(etc).map(([name, content]) => this.#write(`${step}/run/${name}`, content)),
    ]);
    const settings = Object.fromEntries(Object.keys(etc).map((name) => [`/etc/${name}`, at(`run/${name}`)]));
    const ending = await confine(bwrap, {
      toolchains,
      readable: { [RUN]: at('run'), ...settings, ...own.readable },
      writable: { [CHECKOUT]: dir, [HOME]: join(this.#root, 'home'), '/tmp': at('tmp'), ...own.writable },
      argv: [...own.argv, `${RUN}/step`],
      pipe: at('output'),
      allowed,
      timeMs: allowed[`${step}Ms`],
      signal,
    });
    return { ...ending, log: `$ ${command}\n${ending.log}` };
  }

  async #folder(path: string): Promise<void> {
    await mkdir(path, { recursive: true });
    await handOver(path);
  }

  async #write(path: string, content: string | Buffer): Promise<void> {
    await this.#folder(dirname(join(this.#root, path)));
    await writeFile(join(this.#root, path), content);
    await handOver(join(this.#root, path));
  }
}

async function handOver(path: string): Promise<void> {
  if (NOBODY) await chown(path, NOBODY, NOBODY);
}
