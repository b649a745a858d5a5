import { join } from 'node:path';
import { type Environment, readEnvironment } from '../../proto/environment.ts';
import { messageOf, Refusal } from '../../proto/errors.ts';
import { DataFolder, type Running } from '../data/folder.ts';
import type { Child, Program } from './child.ts';
import { untilHealthy } from './health.ts';
import { birthOf, endOrphans } from './orphans.ts';
import { requireFreePort } from './ports.ts';
import { embeddedPostgres } from './postgres.ts';
import { Supervisor } from './supervisor.ts';
import { embeddedTemporal } from './temporal.ts';

type Role = 'api' | 'worker';

const entries: Record<Role, string> = { api: 'api/main.js', worker: 'activities/main.js' };

/** With less room to start from, a large spec brings on several full garbage collections in the worker. */
const flags: Record<Role, string[]> = { api: [], worker: ['--initial-old-space-size=192'] };

function ownProgram(name: Role, env: NodeJS.ProcessEnv): Program {
  const entry = join(import.meta.dirname, '../..', entries[name]);
  // By default V8's young generation grows with the machine, and glibc keeps an arena for each of many threads.
  const command = [process.execPath, '--max-semi-space-size=16', ...flags[name], entry];
  return { name, command, env: { MALLOC_ARENA_MAX: '2', ...env }, stopSignal: 'SIGTERM' };
}

function requireSharedServers(settings: Environment): void {
  const unset = (['DATABASE_URL', 'TEMPORAL_ADDRESS', 'GRAFT_SECRET_KEY'] as const).filter((name) => !settings[name]);
  if (unset.length === 0) return;
  throw new Refusal('invalid_input', `With --only, set ${unset.join(', ')} to what the other processes use.`);
}

function record(data: DataFolder, addresses: Omit<Running, 'pid' | 'pids' | 'births'>, children: Child[]): void {
  const living = children.flatMap(({ program, pid }) => (pid ? [[program.name, pid] as const] : []));
  const births = Object.fromEntries(living.map(([name, pid]) => [name, birthOf(pid)]));
  const running: Running = { pid: process.pid, ...addresses, pids: Object.fromEntries(living), births };
  try {
    data.write('running.json', JSON.stringify(running, null, 2));
  } catch (error) {
    // Graft must outlast a full disk.
    console.error(data.shortage() ?? messageOf(error));
  }
}

/** Runs Graft until it is told to stop, and gives the exit code. */
export async function serve({ only }: { only?: Role }): Promise<number> {
  const settings = readEnvironment(process.env);
  if (only) requireSharedServers(settings);
  const roles: Role[] = only ? [only] : ['api', 'worker'];

  const data = new DataFolder(settings.GRAFT_DATA_DIR);
  data.take('Stop it first, or give this one another GRAFT_DATA_DIR.');
  await endOrphans(data.running());
  const shortage = data.shortage();
  if (shortage) throw new Refusal('unavailable', shortage);
  const listens = roles.includes('api') ? { host: settings.GRAFT_HOST, port: settings.GRAFT_PORT } : undefined;
  if (listens) await requireFreePort(listens.host, listens.port);

  const [postgres, temporal] = await Promise.all([
    settings.DATABASE_URL ? undefined : embeddedPostgres(data),
    settings.TEMPORAL_ADDRESS ? undefined : embeddedTemporal(data, settings.TEMPORAL_NAMESPACE),
  ]);
  const addresses = {
    url: settings.GRAFT_URL,
    listens,
    databaseUrl: postgres?.url ?? String(settings.DATABASE_URL),
    temporalAddress: temporal?.address ?? settings.TEMPORAL_ADDRESS,
    temporalUiUrl: temporal?.uiUrl ?? settings.TEMPORAL_UI_URL,
  };
  const env = {
    ...process.env,
    ...(temporal && { TEMPORAL_API_KEY: undefined, TEMPORAL_TLS: undefined, TEMPORAL_TLS_CA: undefined }),
    NODE_ENV: 'production',
    DATABASE_URL: addresses.databaseUrl,
    TEMPORAL_ADDRESS: addresses.temporalAddress,
    TEMPORAL_UI_URL: addresses.temporalUiUrl,
    GRAFT_DATA_DIR: data.path,
    GRAFT_SECRET_KEY: settings.GRAFT_SECRET_KEY ?? data.secret('secret.key'),
    GRAFT_OWN_PORTS: [settings.GRAFT_PORT, settings.GRAFT_OWN_PORTS, postgres?.port ?? [], temporal?.ports ?? []]
      .flat()
      .join(),
  };

  console.log(`Starting Graft, with its data in ${data.path}…`);
  const servers = [postgres, temporal].flatMap((server) => server?.program ?? []);
  const supervisor = new Supervisor([roles.map((role) => ownProgram(role, env)), servers]);
  supervisor.start(() => record(data, addresses, supervisor.children));

  // Only a worker that is starting puts the schedules and the open workflows back.
  supervisor.child('temporal')?.on('died', () => {
    if (temporal?.hasFile()) return;
    supervisor.child('worker')?.kill();
    void temporal?.keepHistories();
  });

  async function announce(): Promise<void> {
    if (!listens) return console.log("Graft's worker has started.");
    await untilHealthy(listens);
    if (supervisor.isStopping) return;
    supervisor.hasBeenReady = true;
    if (addresses.temporalUiUrl) console.log(`Temporal's UI is at ${addresses.temporalUiUrl}`);
    console.log(`Graft is ready at ${settings.GRAFT_URL}`);
    await temporal?.keepHistories();
  }
  void announce();

  try {
    return await supervisor.ended;
  } finally {
    await supervisor.stop();
    data.remove('running.json');
  }
}
