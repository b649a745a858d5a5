import type { Worker } from 'node:worker_threads';
import { messageOf, Refusal } from '../../../proto/errors.ts';
import { limits } from '../../../proto/limits.ts';
import type { VendorRequest } from '../request.ts';
import type { Ended, Ending, FromThread, ModuleReply, Start, ToThread } from './messages.ts';
import { requestOf } from './request.ts';

/** Sends a module's request. Whatever it throws stops the module, which cannot catch it. */
export type HostFetch = (request: VendorRequest) => Promise<ModuleReply>;

const { requests: mostRequests, requestsAtOnce, trafficBytes, computeMs, runMs } = limits.sandbox;
/** Asking a thread for its CPU time interrupts it, so the count starts only once a run has lasted this long. */
const GLANCE_MS = 50;

/**
 * Sees one run through on a thread. It settles only when no request is under way, so its caller knows all that was
 * sent. `refused` is set if the host stopped the run, whatever the module did after that.
 */
export async function supervise(thread: Worker, start: Start, fetch: HostFetch, release: (reusable: boolean) => void) {
  const ended = Promise.withResolvers<Ended>();
  const turns: Promise<void>[] = [];
  let refused: { reason: unknown } | undefined;
  let over = false;
  let traffic = 0;

  const post = (message: ToThread) => over || thread.postMessage(message);
  const refuse = (reason: unknown) => {
    refused ??= { reason };
    post({ type: 'stop' });
  };
  const count = (body?: string | Uint8Array) => {
    traffic += body?.length ?? 0;
    if (traffic <= trafficBytes) return;
    throw new Refusal('too_large', `A module may send and receive ${trafficBytes} bytes in one run. Ask for less.`);
  };

  async function serve(given: unknown, index: number): Promise<void> {
    if (index >= mostRequests) {
      throw new Refusal(
        'module_failed',
        `A module may make ${mostRequests} requests in one run. Ask for less at once.`,
      );
    }
    const request = requestOf(given);
    count(request.body);
    await turns[index - requestsAtOnce];
    if (refused || over) return;
    const reply = await fetch(request);
    count(reply.body);
    await turns[index - 1];
    // A copy, as a small Buffer is a view of a pool that holds other requests' bytes.
    if (!refused) post({ type: 'reply', reply: { ...reply, body: new Uint8Array(reply.body) } });
  }

  const end = (message: Ended) => {
    over = true;
    ended.resolve(message);
  };
  const kill = (ending: Ending) => end({ type: 'ended', ending, logs: [], reusable: false });
  const onMessage = (message: FromThread) => {
    if (message.type === 'ended') end(message);
    else if (message.type === 'request') turns.push(serve(message.request, turns.length).catch(refuse));
  };
  const onError = (error: NodeJS.ErrnoException) =>
    kill(error.code === 'ERR_WORKER_OUT_OF_MEMORY' ? { kind: 'exceeded', limit: 'memory' } : broke(messageOf(error)));
  const onExit = () => kill(broke('its thread ended'));

  // The watchdog looks from outside, since a loop inside one of QuickJS's built-ins heeds no interrupt.
  // It counts the thread's own CPU time, so a busy machine takes nothing from a module.
  let before: number | undefined;
  const watch = async () => {
    const spent = await cpuMsOf(thread);
    before ??= spent;
    const computeLeft = computeMs - (spent - before);
    if (over) return;
    if (computeLeft <= 0) kill({ kind: 'exceeded', limit: 'compute' });
    else watchdog = setTimeout(watch, Math.max(computeLeft, GLANCE_MS));
  };
  let watchdog = setTimeout(watch, GLANCE_MS);
  const deadline = setTimeout(kill, runMs, { kind: 'exceeded', limit: 'time' });

  thread.on('message', onMessage).on('error', onError).on('exit', onExit);
  post(start);
  const last = await ended.promise;
  clearTimeout(watchdog);
  clearTimeout(deadline);
  thread.off('message', onMessage).off('error', onError).off('exit', onExit);
  release(last.reusable);
  await Promise.all(turns);
  return { ...last, refused };
}

/** A thread that has yet to start has no figure, and one that has ended says so by its `exit`. */
const cpuMsOf = (thread: Worker) =>
  thread.cpuUsage().then(
    ({ user, system }) => (user + system) / 1000,
    () => 0,
  );

const broke = (why: string): Ending => ({ kind: 'threw', diagnostic: { message: `The sandbox broke: ${why}` } });
