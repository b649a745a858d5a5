import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../../proto/errors.ts';
import { loadEngine } from './engine.ts';
import { evaluate } from './evaluate.ts';
import { Events } from './events.ts';
import type { Ended, Ending, FromThread, Start, ToThread } from './messages.ts';
import { transpile } from './transpile.ts';

const post = (message: FromThread) => parentPort?.postMessage(message);
let run: { events: Events; logs: string[] } | undefined;

// QuickJS reads the time from here.
const realNow = Date.now;
Date.now = () => run?.events.now ?? realNow();

const engine = await loadEngine(workerData, () => {
  post({ type: 'ended', ending: { kind: 'exceeded', limit: 'memory' }, logs: run?.logs ?? [], reusable: false });
  return process.exit();
});

async function perform(start: Start, events: Events, logs: string[]): Promise<Omit<Ended, 'type' | 'logs'>> {
  const { program } = start;
  const code = 'code' in program ? program.code : await transpile(program.source);
  if (typeof code !== 'string') return { ending: { kind: 'threw', diagnostic: code }, reusable: true };
  try {
    const ending = await evaluate(engine, code, start, events, logs);
    return { ending, reusable: true, code: 'source' in program ? code : undefined };
  } catch (error) {
    const broke: Ending = { kind: 'threw', diagnostic: { message: `The sandbox broke: ${messageOf(error)}` } };
    return { ending: error instanceof RangeError ? { kind: 'exceeded', limit: 'stack' } : broke, reusable: false };
  }
}

parentPort?.on('message', async (message: ToThread) => {
  if (message.type === 'reply') return run?.events.answer(message.reply);
  if (message.type === 'stop') return run?.events.close();
  const events = new Events(message.now, (request) => post({ type: 'request', request }));
  const logs: string[] = [];
  run = { events, logs };
  const ended = await perform(message, events, logs);
  events.close();
  run = undefined;
  post({ type: 'ended', logs, ...ended });
});
post({ type: 'ready' });
