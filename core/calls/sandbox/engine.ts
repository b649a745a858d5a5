import * as build from '@jitl/quickjs-wasmfile-release-sync';
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSSyncVariant } from 'quickjs-emscripten-core';
import { limits } from '../../../proto/limits.ts';
import { platform } from './guest/platform.ts';
import { runtime } from './guest/runtime.ts';
import { web } from './guest/web.ts';
import { MARK } from './services.ts';
import { wasm } from './wasm.ts';

export type Engine = Awaited<ReturnType<typeof loadEngine>>;

const PAGES = limits.sandbox.memoryBytes / 65_536;
/** QuickJS's data, its stack of 5 MB and one context all lie below this. */
const START_BYTES = 8 * 2 ** 20;
/** Nearly all of that stack. No other part of the memory has so long a run of zeros, and no run reads it unwritten. */
const IDLE_STACK_BYTES = 4.875 * 2 ** 20;

const WORD = Uint32Array.BYTES_PER_ELEMENT;

function endOfIdleStack(words: Uint32Array): number {
  for (let at = 0, zeros = 0; at < words.length; at++) {
    if (words[at] && zeros * WORD >= IDLE_STACK_BYTES) return at;
    zeros = words[at] ? 0 : zeros + 1;
  }
  throw new Error("This build of QuickJS has not the memory layout that the sandbox's reset expects.");
}

/** One QuickJS context with a module's globals in place, and a way back to that state. */
export async function loadEngine(wasmModule: object, outOfMemory: () => never) {
  // QuickJS's own memory limit misses much of what it allocates, and a module could catch its error. So the memory
  // has its full size from the start (untouched pages cost nothing), and asking for more is the end.
  const memory = new wasm.Memory({ initial: PAGES, maximum: PAGES });
  memory.grow = outOfMemory;
  const variant = newVariant(build.default as unknown as QuickJSSyncVariant, { wasmModule, wasmMemory: memory });
  const quickjs = await newQuickJSWASMModuleFromVariant(variant);
  const vm = quickjs.newRuntime({ maxStackSizeBytes: limits.sandbox.stackBytes }).newContext();

  let serve: (call: string) => string;
  const bridge = vm.newFunction('bridge', (call) => vm.newString(serve(vm.getString(call))));
  const install = `(bridge) => (${runtime})(bridge, '${MARK}', [${web}, ${platform}])`;
  const guest = vm
    .callFunction(vm.evalCode(install, 'runtime', { type: 'global' }).unwrap(), vm.undefined, bridge)
    .unwrap();

  // All of QuickJS's state is in this memory, its allocator's too. Copying it back undoes a run entirely, in a
  // fraction of the time that a new context and its globals would take.
  const words = new Uint32Array(memory.buffer, 0, START_BYTES / WORD);
  const stackEnd = endOfIdleStack(words);
  const below = words.slice(0, stackEnd - IDLE_STACK_BYTES / WORD);
  const above = words.slice(stackEnd, words.findLastIndex(Boolean) + 1);
  return {
    vm,
    guest,
    reset(services: typeof serve) {
      words.set(below);
      words.set(above, stackEnd);
      serve = services;
    },
  };
}
