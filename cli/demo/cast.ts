import { actionStatus, answerAction, type Choice } from '../../proto/actions.ts';
import { createAgent } from '../../proto/agents.ts';
import { permissions } from '../../proto/capability.ts';
import { Refusal } from '../../proto/errors.ts';
import { signIn } from '../../proto/persons.ts';
import { Agent } from './agent.ts';
import { say } from './narration.ts';
import { Person } from './person.ts';
import type { ThrowawayGraft } from './throwaway-graft.ts';

/** Who plays in both jobs. */
export interface Cast {
  agent: Agent;
  person: Person;
  consoleUrl: string;
  /** Someone is at the console, which outlives the two jobs. */
  watched: boolean;
  /** Puts a pending action to the person, and gives their answer. `fields` are what `--yes` enters. */
  ask(actionId: string, request: string, fields?: Record<string, string>): Promise<Answer>;
}

interface Answer {
  choice: Choice;
  connectionId?: string;
}

const spoken = { allow: 'Allowed.', once: 'Allowed once.', deny: 'Denied.' };

/** Signs the person in, and makes and connects their agent. */
export async function gatherCast({ url, account }: ThrowawayGraft, { yes }: { yes?: boolean }): Promise<Cast> {
  const person = new Person(url);
  await person.call(signIn, account);
  const { token } = await person.call(createAgent, { name: 'Demo', permissions: [...permissions] });
  const agent = await new Agent().connect(url, token);

  async function answerTo(actionId: string): Promise<Answer> {
    for (;;) {
      const answer = await agent.call(actionStatus, { actionId });
      if (answer.status === 'awaiting_approval') continue;
      if (!answer.choice) throw new Refusal('wrong_state', `The pending action closed unanswered: ${answer.status}.`);
      (answer.choice === 'deny' ? say.turn : say.done)(spoken[answer.choice]);
      return { ...answer, choice: answer.choice };
    }
  }

  async function ask(actionId: string, request: string, fields = {}): Promise<Answer> {
    say.turn(`${yes ? 'Answering for you' : 'Your turn'}: ${request}`);
    if (yes) await person.call(answerAction, { id: actionId, choice: 'allow', ...fields });
    else say.result(`${url}/actions/${actionId}`);
    return answerTo(actionId);
  }

  return { agent, person, consoleUrl: url, watched: !yes, ask };
}
