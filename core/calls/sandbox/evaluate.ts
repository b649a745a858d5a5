import type { QuickJSContext, QuickJSHandle } from 'quickjs-emscripten-core';
import { limits } from '../../../proto/limits.ts';
import type { Engine } from './engine.ts';
import type { Events } from './events.ts';
import type { Ending, Start } from './messages.ts';
import { servicesFor } from './services.ts';

const MESSAGE_LENGTH = 2000;

/** Runs code until it has ended and every request that it made is answered. The next reset frees its handles. */
export async function evaluate(
  engine: Engine,
  code: string,
  start: Start,
  events: Events,
  logs: string[],
): Promise<Ending> {
  const { vm, guest } = engine;
  engine.reset(servicesFor(start, events, logs));
  const wrapped = `(async function (exports, module, require) {{${code}\n}})`;
  const body = vm.evalCode(wrapped, 'module.ts', { type: 'global', strict: true });
  if (body.error) return threw(vm, body.error);
  const result = vm.callMethod(guest, 'start', [body.value, vm.newString(start.mode)]).unwrap();

  for (;;) {
    const { error } = vm.runtime.executePendingJobs();
    if (error) return threw(vm, error);
    const state = vm.getPromiseState(result);
    if (state.type === 'rejected') return threw(vm, state.error);
    if (state.type === 'fulfilled' && !events.fetching) return returned(vm.getString(state.value));
    if (events.idle) {
      return { kind: 'threw', diagnostic: { message: 'The module waits for a promise that nothing will settle.' } };
    }
    const event = await events.next();
    if (!event) return { kind: 'stopped' };
    const woken = vm.callMethod(guest, 'wake', [vm.newString(JSON.stringify(event))]);
    if (woken.error) return threw(vm, woken.error);
  }
}

const returned = (json: string): Ending =>
  Buffer.byteLength(json) > limits.sandbox.outputBytes
    ? { kind: 'exceeded', limit: 'output' }
    : { kind: 'returned', json };

function threw(vm: QuickJSContext, handle: QuickJSHandle): Ending {
  const error: unknown = vm.dump(handle);
  const { name = 'Error', message, stack } = Object(error) as Record<string, unknown>;
  if (name === 'InternalError' && /out of memory|string too long/.test(String(message))) {
    return { kind: 'exceeded', limit: 'memory' };
  }
  const said = typeof message === 'string' ? `${name}: ${message}` : `It threw ${JSON.stringify(error)}`;
  const line = Number(/module\.ts:(\d+)/.exec(String(stack))?.[1]) || undefined;
  return { kind: 'threw', diagnostic: { message: said.slice(0, MESSAGE_LENGTH), line } };
}
