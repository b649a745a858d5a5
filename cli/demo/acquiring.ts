import { z } from 'zod';
import type { Input } from '../../proto/capability.ts';
import { requestConnection, requestCredential } from '../../proto/connections.ts';
import { isRefusal, Refusal } from '../../proto/errors.ts';
import { acquire, acquireStatus, type Job } from '../../proto/jobs.ts';
import type { CallResult } from '../../proto/toolbox.ts';
import type { Cast } from './cast.ts';
import { helpdeskKey, ticket } from './helpdesk.ts';
import { say } from './narration.ts';

const key = { secret: helpdeskKey };
const firstReply = { id: 1, text: 'Fixed today. Please try the export again.' };
const secondReply = { id: 2, text: 'It is under Billing, and I have mailed you a copy.' };

type Wish = Input<typeof acquire>;

/** Gives the answer if it is a yes. A no ends the job. */
async function allowed({ ask }: Cast, ...question: Parameters<Cast['ask']>) {
  const answer = await ask(...question);
  if (answer.choice === 'deny') throw new Refusal('denied', 'The person said no.');
  return answer;
}

async function connect(cast: Cast, baseUrl: string): Promise<string> {
  say.call(requestConnection.name, 'The agent proposes a helpdesk. It will never see the key.');
  const proposal = { vendor: 'helpdesk', baseUrl, scheme: 'bearer', specUrl: `${baseUrl}/openapi.json` } as const;
  const asked = await cast.agent.call(requestConnection, proposal);
  if (asked.status === 'connected') return asked.connectionId;
  const { connectionId } = await allowed(cast, asked.actionId, `enter ${helpdeskKey} as the secret`, key);
  return String(connectionId);
}

async function runJob(cast: Cast, wish: Wish): Promise<Job> {
  say.call(acquire.name, `"${wish.goal}"`);
  let job = await cast.agent.call(acquire, wish);
  let answered: string | undefined;
  while (job.status === 'running' || job.status === 'awaiting_approval') {
    // On a slow machine the job asks only after `acquire` has returned.
    if (job.actionId && job.actionId !== answered) {
      await allowed(cast, job.actionId, 'let the agent build tools for the helpdesk');
      answered = job.actionId;
    }
    job = await cast.agent.call(acquireStatus, { jobId: job.jobId });
  }
  return job;
}

/** Gives the new tool's name. After a mistyped key it does as an agent would, and asks for the key again. */
async function acquireTool(cast: Cast, wish: Wish): Promise<string> {
  const { result, progress, error, message = 'The job gave no tool.' } = await runJob(cast, wish);
  if (result) {
    say.detail(progress.join('\n'));
    return result.tool;
  }
  if (error !== 'proof_failed' || !message.includes('401')) throw new Refusal('wrong_state', message);
  say.call(requestCredential.name, 'The helpdesk refused that key, so no tool was published.');
  const { actionId } = await cast.agent.call(requestCredential, { connectionId: wish.connectionId });
  await allowed(cast, actionId, `enter ${helpdeskKey} as the new secret`, key);
  return acquireTool(cast, wish);
}

function dataOf<T>(result: CallResult, schema: z.ZodType<T>): T {
  if (result.status !== 'ok') throw new Refusal('wrong_state', `The call ended as ${result.status}.`);
  return schema.parse(result.data);
}

async function read({ agent }: Cast, tool: string): Promise<void> {
  say.call(tool, 'A read never asks.');
  const tickets = dataOf(await agent.use(tool, { status: 'open' }), z.array(ticket));
  for (const { id, subject } of tickets) say.result(`#${id}  ${subject}`);
}

async function write(cast: Cast, tool: string): Promise<void> {
  async function send(reply: typeof firstReply): Promise<void> {
    const { id, replies } = dataOf(await cast.agent.use(tool, reply), ticket);
    say.result(`#${id}  replied: "${replies.at(-1)?.text}"`);
  }

  say.call(tool, 'A write waits, unsent, while you see its exact request.');
  const asked = await cast.agent.use(tool, firstReply);
  if (asked.status !== 'awaiting_approval') throw new Refusal('wrong_state', 'The write did not ask first.');
  const { choice } = await allowed(cast, asked.actionId, 'allow the reply once or always, or deny it');
  await send(firstReply);
  if (choice === 'once') return say.detail('That yes is spent: another reply would ask again.');
  say.call(tool, 'Your yes stands, so the next reply goes straight out.');
  await send(secondReply);
}

/** The first job: a connection, a read tool and a write tool, each put to use. */
export async function playAcquiring(cast: Cast, vendorUrl: string): Promise<void> {
  say.heading('1. Acquire tools for an API');
  try {
    const connectionId = await connect(cast, vendorUrl);
    await read(cast, await acquireTool(cast, { connectionId, goal: 'List the open tickets' }));
    await write(cast, await acquireTool(cast, { connectionId, goal: 'Reply to a ticket', example: firstReply }));
    say.done('The agent has two new tools, compiled from the spec with no model.');
  } catch (error) {
    if (!isRefusal(error, 'denied')) throw error;
    say.detail('So that did not happen, and the agent has no way around your no. On to the second job.');
  }
}
