import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { newPerson } from '../../support/callers.ts';
import { divergeFrom, giteaFork, outcomesOf, RESOLVED } from '../../support/forks.ts';

// Each kind of job is set up while all is calm, runs among the faults, and gives the check to make once they are over.

/** What a client would try again: Graft is away, or what it called was. */
const passing = /^(unavailable|unreachable|timeout|rate_limited|forge_error|git_failed|vendor_error)$/;

/** One call over REST, which tells a lost reply (nothing) from an answer. */
const attempt = (caller, route, body?) =>
  (caller.rest ?? caller).send(route, body).then(
    ({ body }) => body,
    () => undefined,
  );

async function persist(caller, route, body?, ...expected: string[]) {
  for (;;) {
    const reply = await attempt(caller, route, body);
    // A job that failed has an `error` too, and is an answer.
    if (reply && (reply.jobId || !reply.error || expected.includes(reply.error))) return reply;
    if (reply && !passing.test(reply.error)) throw new Error(`${route}: ${JSON.stringify(reply)}`);
    await sleep(300);
  }
}

/** If the reply to an answer was lost, its repeat finds the action answered. */
const answer = (person, actionId, fields) => persist(person, `POST /actions/${actionId}/answer`, fields, 'wrong_state');

async function withConnection({ graft, vendor }) {
  const person = await newPerson(graft);
  const fields = { vendor: 'notes', baseUrl: vendor.url, scheme: 'bearer', secret: 'a secret for the soak' };
  const { id: connectionId } = await person.call('POST /connections', fields);
  await expect.poll(async () => (await person.call(`GET /connections/${connectionId}`)).spec.state).toBe('ready');
  return { person, connectionId, agent: await person.newAgent({ scope: [connectionId] }) };
}

async function acquire({ person, agent, connectionId }, operation, gaveUp) {
  const asked = new Set();
  for (;;) {
    let job = await persist(agent, 'POST /jobs', { connectionId, goal: operation, operation });
    while (['awaiting_approval', 'running'].includes(job.status)) {
      if (job.actionId && !asked.has(job.actionId)) await answer(person, job.actionId, { choice: 'allow' });
      if (job.actionId) expect(asked.add(job.actionId).size, 'build approvals asked').toBe(1);
      job = await persist(agent, `GET /jobs/${job.jobId}`);
    }
    if (job.status === 'succeeded') return;
    gaveUp(job);
  }
}

async function carry({ agent, fork }, content, gaveUp) {
  const { copyId } = await persist(agent, 'POST /tracked-copies', { repo: fork.repo });
  let handedIn = false;
  for (;;) {
    const [sync] = (await persist(agent, `GET /copies/${copyId}/status?waitSeconds=20`)).syncs;
    if (sync.state === 'moved' || sync.reason === 'tests_failed') return sync;
    if (sync.state === 'waiting') {
      const { conflicts } = await persist(agent, `GET /conflicts?copyId=${copyId}`);
      expect(handedIn, 'a resolution was lost').toBe(false);
      await persist(agent, `POST /conflicts/${conflicts[0].id}/resolution`, { content }, 'wrong_state');
      handedIn = true;
    } else if (sync.state !== 'running') {
      gaveUp(sync);
      handedIn = false;
      await persist(agent, `POST /copies/${copyId}/syncs`, {});
    }
  }
}

async function withFork({ graft, gitea }) {
  const owner = await giteaFork(graft, gitea);
  divergeFrom(owner.fork);
  return owner;
}

export const kinds = {
  async connect({ graft, vendor }) {
    const person = await newPerson(graft);
    const agent = await person.newAgent();
    return async () => {
      const proposal = { vendor: 'notes', baseUrl: vendor.url, scheme: 'bearer' };
      const { actionId } = await persist(agent, 'POST /connection-requests', proposal);
      await answer(person, actionId, { choice: 'allow', secret: 'a secret for the soak' });
      return async () => {
        const { connectionId } = await agent.rest.call(`GET /actions/${actionId}/status`);
        expect((await person.call('GET /connections')).items).toMatchObject([{ id: connectionId, hasSecret: true }]);
      };
    };
  },

  async read(world) {
    const owner = await withConnection(world);
    return async () => {
      await acquire(owner, 'listLabels', world.gaveUp);
      return async () =>
        expect(await owner.agent.rest.call('POST /tools/notes/list_labels/run', {})).toMatchObject({ data: ['red'] });
    };
  },

  async write(world) {
    const owner = await withConnection(world);
    const title = crypto.randomUUID();
    const call = [owner.agent, 'POST /tools/notes/create_note/run', { input: { title } }] as const;
    return async () => {
      await acquire(owner, 'createNote', world.gaveUp);
      await answer(owner.person, (await persist(...call)).actionId, { choice: 'once' });
      // A careless agent repeats the call until it works or asks again.
      const replies = [];
      while (!replies.at(-1)?.status) replies.push((await attempt(...call)) ?? (await sleep(300)));
      return async () => {
        expect(replies[0]?.status, 'the answer was lost').not.toBe('awaiting_approval');
        const sent = world.received.filter(({ body }) => body.includes(title)).length;
        expect(replies.at(-1).status === 'ok' ? [1] : [0, 1], 'times sent').toContain(sent);
      };
    };
  },

  async sync(world) {
    const owner = await withFork(world);
    return async () => {
      const sync = await carry(owner, RESOLVED, world.gaveUp);
      return async () => {
        const { fork, pullRequests } = owner;
        expect(outcomesOf(sync).map((line) => line.split(': ')[1])).toEqual(['kept', 'dropped', 'rewritten']);
        expect(fork.branches()).toEqual({ main: fork.id('fork'), 'graft/v2.0.0': sync.commit });
        expect(fork.read(sync, 'retry.js')).toBe(RESOLVED);
        expect(await pullRequests()).toHaveLength(1);
      };
    };
  },

  async 'sync that fails its tests'(world) {
    const owner = await withFork(world);
    return async () => {
      const sync = await carry(owner, 'exports.cap = 999;\nexports.jitter = true;\n', world.gaveUp);
      return async () => {
        expect(sync.state).toBe('stayed');
        expect(owner.fork.branches()).toEqual({ main: owner.fork.id('fork') });
      };
    };
  },
};
