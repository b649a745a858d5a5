import { type QuickJSContext, type QuickJSHandle, type QuickJSWASMModule, Scope } from 'quickjs-emscripten-core';
import { limits } from '../../../proto/limits.ts';
import type { Events } from './events.ts';
import { runtime } from './guest/runtime.ts';
import type { Ending, Start } from './messages.ts';
import { lazyGlobals, markOf, servicesFor } from './services.ts';

const RUNTIME = `(${runtime})`.replace(/^ +(\/\/.*)?/gm, '');
const LAZY = [...lazyGlobals.keys()].join(' ');
const MESSAGE_LENGTH = 2000;

/** Runs code in a QuickJS runtime of its own, until it has ended and every request that it made is answered. */
export function evaluate(engine: QuickJSWASMModule, code: string, start: Start, events: Events, logs: string[]) {
  return Scope.withScopeAsync(async (scope): Promise<Ending> => {
    const jobs = scope.manage(engine.newRuntime({ maxStackSizeBytes: limits.sandbox.stackBytes }));
    const vm = scope.manage(jobs.newContext());
    const text = (value: string) => scope.manage(vm.newString(value));
    const serve = servicesFor(start, events, logs);
    const bridge = scope.manage(vm.newFunction('bridge', (call) => vm.newString(serve(vm.getString(call)))));
    const install = scope.manage(vm.evalCode(RUNTIME, 'runtime', { type: 'global' }).unwrap());
    const guest = scope.manage(
      vm.callFunction(install, vm.undefined, bridge, text(LAZY), text(markOf(start.seed))).unwrap(),
    );

    const wrapped = `(async function (exports, module, require) {{${code}\n}})`;
    const body = scope.manage(vm.evalCode(wrapped, 'module.ts', { type: 'global', strict: true }));
    if (body.error) return threw(vm, body.error);
    const describe = start.mode === 'describe' ? vm.true : vm.false;
    const result = scope.manage(vm.callMethod(guest, 'start', [body.value, describe]).unwrap());

    for (;;) {
      const { error } = scope.manage(jobs.executePendingJobs());
      if (error) return threw(vm, error);
      const state = vm.getPromiseState(result);
      if (state.type === 'rejected') return threw(vm, scope.manage(state.error));
      if (state.type === 'fulfilled') {
        const json = scope.manage(state.value);
        if (!events.fetching) return returned(vm.getString(json));
      } else if (events.idle) {
        return { kind: 'threw', diagnostic: { message: 'The module waits for a promise that nothing will settle.' } };
      }
      const event = await events.next();
      if (!event) return { kind: 'stopped' };
      const woken = scope.manage(vm.callMethod(guest, 'wake', [text(JSON.stringify(event))]));
      if (woken.error) return threw(vm, woken.error);
    }
  });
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
