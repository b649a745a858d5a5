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

try {
  await graft.parseAsync();
} catch (error) {
  console.error(isRefusal(error) ? `graft: ${error.message}` : error);
  process.exit(1);
}
