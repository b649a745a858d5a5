import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { DataFolder } from '../data/folder.ts';
import type { Program } from './child.ts';
import { freePort, loopback } from './ports.ts';

export interface EmbeddedTemporal {
  program: Program;
  address: string;
  uiUrl: string;
  ports: number[];
  hasFile(): boolean;
  /** Raises the retention of finished workflows from its default of a day, for which the server has no flag. */
  keepHistories(): Promise<void>;
}

const each = (flag: string, values: string[]) => values.flatMap((value) => [flag, value]);

/** Without these, each step of a workflow waits for the server's next poll. */
const tuning = [
  'history.transferProcessorMaxPollRPS=1000',
  'history.timerProcessorMaxPollRPS=1000',
  'history.timerProcessorMaxTimeShift="10ms"',
  'system.enableActivityEagerExecution=true',
];

/** The embedded Temporal server and its UI, on loopback, kept in one SQLite file. */
export async function embeddedTemporal(data: DataFolder, namespace: string): Promise<EmbeddedTemporal> {
  const ports = await Promise.all([freePort(), freePort(), freePort(), freePort()]);
  const [port, uiPort, httpPort, metricsPort] = ports;
  const address = `${loopback}:${port}`;
  // Without USER it does not start for one whom /etc/passwd lacks, as with a directory service.
  const env = { PATH: process.env.PATH, HOME: data.path, USER: 'graft' };
  const command = [
    ...['temporal', 'server', 'start-dev', '--log-level=error', `--namespace=${namespace}`, `--ip=${loopback}`],
    ...[`--port=${port}`, `--ui-port=${uiPort}`, `--http-port=${httpPort}`, `--metrics-port=${metricsPort}`],
    ...['--ui-public-path=/temporal', `--db-filename=${data.file('temporal.db')}`],
    ...each('--sqlite-pragma', ['journal_mode=WAL', 'synchronous=NORMAL']),
    ...each('--search-attribute', ['Person=Keyword', 'Agent=Keyword', 'Copy=Keyword']),
    ...each('--dynamic-config-value', tuning),
  ];
  const retain = [
    'operator',
    'namespace',
    'update',
    `--address=${address}`,
    `--namespace=${namespace}`,
    '--retention=720h',
  ];

  const hasFile = () => existsSync(data.file('temporal.db'));

  return {
    address,
    hasFile,
    ports,
    uiUrl: `http://${loopback}:${uiPort}/temporal`,
    program: {
      name: 'temporal',
      command,
      env,
      stopSignal: 'SIGTERM',
      log: data.file('temporal.log'),
      async prepare() {
        // The log of a deleted file must not be replayed into its successor.
        if (!hasFile()) for (const end of ['wal', 'shm']) data.remove(`temporal.db-${end}`);
      },
    },
    async keepHistories() {
      const attempt = () => promisify(execFile)('temporal', retain, { env }).then(Boolean, () => false);
      do await sleep(1000, null, { ref: false });
      while (!(await attempt()));
    },
  };
}
