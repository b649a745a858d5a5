import type { Classified } from '../../core/calls/request.ts';
import type { ActionPrompt, ShownRequest } from '../../proto/actions.ts';
import { allowOrDeny } from '../actions/kind.ts';
import type { Connection } from '../connections/entities.ts';

export const buildPrompt = ({ vendor, settings }: Connection, goal: string): ActionPrompt => ({
  title: `Build tools for ${vendor}`,
  allows: `This agent can build tools on ${vendor} and read from it with your credential, from now on. Every write still asks you.`,
  facts: [
    { label: 'First goal', value: goal },
    { label: 'Address', value: settings.baseUrl },
  ],
  fields: [],
  choices: allowOrDeny('Allow'),
});

export function writePrompt(
  { vendor }: Connection,
  { tool, identity, effect, onceOnly }: Classified & { tool: string; onceOnly?: true },
  request: ShownRequest,
): ActionPrompt {
  const always = ` Always allow lets this agent send any ${identity} with this tool, until you withdraw it.`;
  return {
    title: `${effect === 'destructive' ? 'Delete on' : 'Write to'} ${vendor}: ${identity}`,
    allows: `Allow once lets the agent send exactly this request, one time.${onceOnly ? '' : always}`,
    facts: [
      { label: 'Tool', value: tool },
      { label: 'Effect', value: effect },
    ],
    request,
    fields: [],
    choices: [{ choice: 'once', label: 'Allow once' }, ...allowOrDeny('Always allow').slice(onceOnly ? 1 : 0)],
  };
}
