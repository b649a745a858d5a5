import { readFileSync } from 'node:fs';
import { Command, Option } from 'commander';
import { isRefusal } from '../proto/errors.ts';

const { version, description } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
const graft = new Command('graft').description(description).version(version).showHelpAfterError();

// Each command is imported when it is run, so that none pays for another's libraries.
graft
  .command('serve')
  .description('run Graft: PostgreSQL, Temporal, the API with its console, and the worker')
  .addOption(new Option('--only <role>', 'run one role, on shared servers').choices(['api', 'worker']))
  .action(async (options) => process.exit(await (await import('./serve/serve.ts')).serve(options)));

graft
  .command('demo')
  .description('watch an agent do both jobs on a throw-away Graft; offline, with no key')
  .option('-y, --yes', 'answer for you, and exit when done')
  .action(async (options) => process.exit(await (await import('./demo/demo.ts')).demo(options)));

graft
  .command('record')
  .description("list this checkout's changes with their reasons, and fail if one has none; needs no server")
  .option('--base <ref>', 'the upstream release that the branch sits on; by default, found from its tags')
  .option('--json', 'print JSON')
  .action(async (options) => {
    process.exitCode = await (await import('./forks/record.ts')).record(options);
  });

graft
  .command('status')
  .description('show your copies and what waits, from the Graft at GRAFT_URL with the token in GRAFT_TOKEN')
  .option('--json', 'print JSON')
  .action(async (options) => (await import('./forks/status.ts')).status(options));

graft
  .command('doctor')
  .description('check the settings, the programs, the data and a running Graft')
  .action(async () => process.exit(await (await import('./operate/doctor.ts')).doctor()));

graft
  .command('backup')
  .description('write the database and its key to one file, while Graft runs or not')
  .argument('[file]', 'where to write; by default, a dated file here')
  .action(async (file) => (await import('./operate/backup.ts')).backup(file));

graft
  .command('restore')
  .description('restore a backup into an empty data folder or database')
  .argument('<file>')
  .action(async (file) => (await import('./operate/backup.ts')).restore(file));

graft
  .command('rotate-key')
  .description('encrypt every secret with a new key, while Graft is stopped')
  .action(async () => (await import('./operate/rotate-key.ts')).rotateKey());

graft
  .command('reset-password')
  .description('give a person a new password, and print it')
  .argument('<email>')
  .action(async (email) => (await import('./operate/reset-password.ts')).resetPassword(email));

try {
  await graft.parseAsync();
} catch (error) {
  console.error(isRefusal(error) ? `graft: ${error.message}` : error);
  process.exit(1);
}
