import { existsSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { migrationsList } from '../../api/database/migrations.ts';
import { removeJailed } from '../../core/jail/cell.ts';
import { Jail } from '../../core/jail/jail.ts';
import { type Environment, readEnvironment } from '../../proto/environment.ts';
import { messageOf } from '../../proto/errors.ts';
import { hasDatabase, isEmpty, withDatabase } from '../data/database.ts';
import { DataFolder } from '../data/folder.ts';
import { requireKey } from '../data/key.ts';
import { condaInstaller, locate, missing, programsFor } from '../launcher/inventory.js';
import { askHealth } from '../serve/health.ts';
import { requireFreePort } from '../serve/ports.ts';

/** Says what it found, or throws what is wrong and how to mend it. */
type Check = (settings: Environment, data: DataFolder) => Promise<string>;

const scratch = () => mkdtemp(join(tmpdir(), 'graft-doctor-'));

function fail(message: string): never {
  throw new Error(message);
}

const checks: Record<string, Check> = {
  async programs() {
    const needed = programsFor('serve');
    const absent = (await missing(needed)).map(({ name }) => name).join(', ');
    if (!absent) return needed.map(({ name }) => name).join(', ');
    if (condaInstaller()) return `\`graft serve\` will install ${absent}`;
    return fail(`Missing or too old: ${absent}. Put them on PATH, or install micromamba so that Graft can fetch them.`);
  },

  async 'data folder'(_, data) {
    if (!existsSync(data.path)) return `\`graft serve\` will create ${data.path}`;
    data.create();
    const shortage = data.shortage();
    return shortage ? fail(shortage) : data.path;
  },

  async database(settings) {
    const fresh = '`graft serve` will set it up';
    if (!hasDatabase(settings)) return fresh;
    if (!settings.DATABASE_URL && !locate('postgres')) return 'not checked until PostgreSQL is installed';
    return withDatabase(settings, async (records) => {
      if (await isEmpty(records.client)) return fresh;
      const { rows } = await records.client.query<{ name: string }>('select name from migration');
      if (rows.some(({ name }) => !migrationsList.some((known) => known.name === name))) {
        fail('It was written by a newer Graft. Upgrade Graft, or restore a backup.');
      }
      await requireKey(settings, records);
      const behind = rows.length < migrationsList.length ? 'will be migrated at the next start' : 'is up to date';
      return `${behind}, and the secret key is the right one`;
    });
  },

  async server(settings, data) {
    const running = data.running();
    const answers = running?.listens && (await askHealth(running.listens));
    if (!answers) {
      await requireFreePort(settings.GRAFT_HOST, settings.GRAFT_PORT);
      return `not running; port ${settings.GRAFT_PORT} is free`;
    }
    const silent = Object.keys(answers).filter((part) => !answers[part]);
    if (silent.length > 0)
      fail(`No answer from: ${silent.join(', ')}. See Graft's output and the logs in ${data.path}.`);
    return `running at ${running.url}; the database, Temporal and a worker answer`;
  },

  async jail() {
    if (process.platform === 'linux' && !locate('bwrap')) return 'not checked until bubblewrap is installed';
    const [workDir, dir] = [await scratch(), await scratch()];
    try {
      const jail = new Jail({ workDir, hidden: [] });
      const result = await jail.runTests({
        dir,
        test: 'true',
        install: '',
        policy: { allowedHosts: [], ownPorts: [] },
      });
      return result.verdict === 'passed' ? "can run a copy's tests" : fail(result.message);
    } finally {
      await Promise.all([workDir, dir].map(removeJailed));
    }
  },

  async model({ GRAFT_MODEL_PROVIDER }) {
    return GRAFT_MODEL_PROVIDER ?? 'none is set, so agents write the modules and resolve the conflicts';
  },
};

/** Prints a line for each check, and gives the exit code. */
export async function doctor(): Promise<number> {
  const settings = readEnvironment(process.env);
  const data = new DataFolder(settings.GRAFT_DATA_DIR);
  let code = 0;
  for (const [name, check] of Object.entries(checks)) {
    try {
      console.log(`ok    ${name.padEnd(12)} ${await check(settings, data)}`);
    } catch (error) {
      console.log(`FAIL  ${name.padEnd(12)} ${messageOf(error)}`);
      code = 1;
    }
  }
  return code;
}
