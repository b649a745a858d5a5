import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { type FileHandle, open, rename, rm } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { readEnvironment } from '../../proto/environment.ts';
import { messageOf, Refusal } from '../../proto/errors.ts';
import { isEmpty, withDatabase, withRecords } from '../data/database.ts';
import { typedPath } from '../data/folder.ts';
import { opens } from '../data/key.ts';

/** A backup is this as one line of JSON, then pg_dump's custom format. */
const header = z.object({ graftBackup: z.literal(1), secretKey: z.string().optional() });

/** Starts one of PostgreSQL's programs. The password goes in its environment, as anyone can read its arguments. */
function postgresProgram(name: string, databaseUrl: string, flags: string[]) {
  const url = new URL(databaseUrl);
  const env = { ...process.env, ...(url.password && { PGPASSWORD: decodeURIComponent(url.password) }) };
  url.password = '';
  const child = spawn(name, [`--dbname=${url}`, '--no-password', '--no-owner', '--no-privileges', ...flags], { env });
  const succeeded = Promise.all([text(child.stderr), once(child, 'close')]).then(([said, [code]]) => {
    if (code !== 0) throw new Error(said.trim());
  });
  return { child, succeeded };
}

async function writeBackup(file: string, databaseUrl: string, secretKey: string | undefined): Promise<void> {
  const draft = `${file}.${process.pid}.part`;
  try {
    const output = (await open(draft, 'wx', 0o600)).createWriteStream({ flush: true });
    output.write(`${JSON.stringify({ graftBackup: 1, secretKey } satisfies z.input<typeof header>)}\n`);
    const { child, succeeded } = postgresProgram('pg_dump', databaseUrl, ['--format=custom']);
    await Promise.all([pipeline(child.stdout, output), succeeded]);
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    throw new Refusal('unavailable', `No backup was written to ${file}: ${messageOf(error)}`);
  }
}

export async function backup(name = `graft-${new Date().toISOString().replace(/:|\..*/g, '')}.backup`): Promise<void> {
  const file = typedPath(name);
  if (existsSync(file)) throw new Refusal('already_exists', `${file} already exists. Name a new file.`);
  await withRecords(readEnvironment(process.env), async ({ client, url, data }) => {
    // A key that the operator keeps elsewhere stays out of the file.
    const kept = data.read('secret.key');
    const key = (await opens(client, kept)) ? kept : undefined;
    await writeBackup(file, url, key);
    const aboutKey = key ? 'It holds the secret key, so keep it private.' : 'Restoring it needs your GRAFT_SECRET_KEY.';
    console.log(`Backed up to ${file}. ${aboutKey}`);
  });
}

async function openBackup(file: string): Promise<{ handle: FileHandle; start: number; secretKey?: string }> {
  try {
    const handle = await open(file);
    const { buffer } = await handle.read({ position: 0 });
    const start = buffer.indexOf('\n') + 1;
    return { handle, start, ...header.parse(JSON.parse(buffer.toString('utf8', 0, start))) };
  } catch (error) {
    const cause =
      error instanceof Error && 'syscall' in error ? `cannot be read (${error.message})` : 'is not a backup';
    throw new Refusal('invalid_input', `${file} ${cause}. Name a file that \`graft backup\` wrote.`);
  }
}

export async function restore(name: string): Promise<void> {
  const settings = readEnvironment(process.env);
  const file = typedPath(name);
  const { handle, start, secretKey } = await openBackup(file);
  await withDatabase(settings, async ({ client, url, data }) => {
    if (!(await isEmpty(client))) {
      const next = 'Point GRAFT_DATA_DIR at an empty folder, or DATABASE_URL at an empty database.';
      throw new Refusal('wrong_state', `This database already holds data, which a restore never replaces. ${next}`);
    }
    if (secretKey) {
      data.create();
      if (data.read('secret.key')) data.write(`secret.key.before-${Date.now()}`, data.secret('secret.key'));
      data.write('secret.key', secretKey);
    }
    const { child, succeeded } = postgresProgram('pg_restore', url, ['--single-transaction']);
    // If pg_restore stops reading, it says why itself.
    const sent = pipeline(handle.createReadStream({ start }), child.stdin).catch(() => {});
    await Promise.all([sent, succeeded]).catch((error) => {
      throw new Refusal(
        'invalid_input',
        `Nothing was restored from ${file}, which may be damaged: ${messageOf(error)}`,
      );
    });
    const key = secretKey ? `the key in ${data.file('secret.key')}` : 'the GRAFT_SECRET_KEY that it had';
    console.log(`Restored ${file}. Start Graft, with ${key}, and what was waiting goes on.`);
  });
}
