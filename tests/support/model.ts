import { createServer, type IncomingHttpHeaders } from 'node:http';
import { json } from 'node:stream/consumers';
import { onLoopback } from './loopback.ts';

export interface Turn {
  system: string;
  prompt: string;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
}

/** Text; text that ran out of tokens; or an error of the provider's. */
export type Answer = string | { cut: string } | { status: number; message?: string; retryAfter?: string };

export const MODEL_KEY = 'sk-test-0123456789abcdef';
export const TOKENS = { input: 1000, output: 200 };

const textOf = (content): string =>
  Array.isArray(content) ? content.map(textOf).join('') : (content?.text ?? content ?? '');
const from = (messages, ...roles: string[]) =>
  messages
    .filter(({ role }) => roles.includes(role))
    .map(({ content }) => textOf(content))
    .join('\n');
const usage = { input_tokens: TOKENS.input, output_tokens: TOKENS.output };

/** Each provider's request and reply, by route. */
const wires = {
  '/v1/messages': {
    read: (body) => ({ system: textOf(body.system), prompt: from(body.messages, 'user') }),
    write: (text: string, cut: boolean) => ({
      type: 'message',
      role: 'assistant',
      content: [{ type: 'text', text }],
      stop_reason: cut ? 'max_tokens' : 'end_turn',
      usage,
    }),
  },
  '/v1/responses': {
    read: (body) => ({ system: from(body.input, 'system', 'developer'), prompt: from(body.input, 'user') }),
    write: (text: string, cut: boolean) => ({
      output: [
        { type: 'message', id: 'msg_1', role: 'assistant', content: [{ type: 'output_text', text, annotations: [] }] },
      ],
      incomplete_details: cut ? { reason: 'max_output_tokens' } : null,
      usage,
    }),
  },
  '/v1/chat/completions': {
    read: (body) => ({ system: from(body.messages, 'system'), prompt: from(body.messages, 'user') }),
    write: (content: string, cut: boolean) => ({
      choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason: cut ? 'length' : 'stop' }],
      usage: { prompt_tokens: TOKENS.input, completion_tokens: TOKENS.output },
    }),
  },
};

/**
 * A model on loopback that speaks Anthropic's and OpenAI's wire formats. `script` gets each turn and its index.
 * The request with which `PUT /model` tries a key is answered here and is not a turn.
 */
export async function startModel(script: (turn: Turn, index: number) => Answer | Promise<Answer>) {
  const turns: Turn[] = [];
  const answerTo = (turn: Turn) => {
    const key = turn.headers['x-api-key'] ?? turn.headers.authorization?.replace('Bearer ', '');
    if (key !== MODEL_KEY) return { status: 401, message: `Incorrect API key provided: ${key}` };
    return turn.prompt === 'ping' ? 'pong' : script(turn, turns.push(turn) - 1);
  };
  const server = createServer(async (request, response) => {
    const wire = wires[request.url];
    const body = await json(request);
    const answer = wire ? await answerTo({ ...wire.read(body), headers: request.headers, body }) : { status: 404 };
    response.setHeader('content-type', 'application/json');
    if (typeof answer === 'string') return void response.end(JSON.stringify(wire.write(answer, false)));
    if ('cut' in answer) return void response.end(JSON.stringify(wire.write(answer.cut, true)));
    response.writeHead(answer.status, answer.retryAfter ? { 'retry-after': answer.retryAfter } : {});
    response.end(JSON.stringify({ type: 'error', error: { type: 'api_error', message: answer.message ?? 'Refused' } }));
  });
  const { host, close } = await onLoopback(server);
  return {
    /** For the allowed hosts. */
    host,
    /** The body of `PUT /model`. */
    settings: { provider: 'anthropic' as const, baseUrl: `http://${host}/v1`, key: MODEL_KEY },
    turns,
    stop: close,
  };
}
