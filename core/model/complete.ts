import type { APICallError } from 'ai';
import { isRefusal, messageOf, Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { retryAfterOf } from '../calls/reply.ts';
import { boundedFetch } from '../egress/bounded-fetch.ts';
import type { Egress } from '../egress/egress.ts';
import { type Endpoint, languageModel } from './endpoint.ts';

export interface Prompt {
  /** Graft's own words. Anything that others wrote goes in `prompt`. */
  system: string;
  prompt: string;
  maxOutputTokens?: number;
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface Completion {
  text: string;
  /** False when the model ran out of tokens or was filtered. Such text is paid for, but is no answer. */
  whole: boolean;
  inputTokens: number;
  outputTokens: number;
  costUsd: number;
}

/** So that a cap on spend also binds a model with no known price. */
const ASSUMED_PRICE = [3, 15] as const;
const CHARACTERS_PER_TOKEN = 4;

/**
 * One turn, sent once. A failure is `model_failed`; its details say whether it is `retryable`
 * and, if the provider said so, `retryAfter` how many seconds.
 */
export async function complete(egress: Egress, endpoint: Endpoint, ask: Prompt): Promise<Completion> {
  const { promptLength, outputTokens: mostTokens, turnMs, replyBytes } = limits.model;
  const length = ask.system.length + ask.prompt.length;
  if (length > promptLength) {
    throw new Refusal('too_large', `This is ${length} characters, and a model is given ${promptLength} at most.`);
  }
  const { generateText, APICallError } = await import('ai');
  const result = await generateText({
    model: await languageModel(
      endpoint,
      boundedFetch(egress, { timeoutMs: ask.timeoutMs ?? turnMs, maxBytes: replyBytes }),
    ),
    instructions: ask.system,
    prompt: ask.prompt,
    maxOutputTokens: Math.min(ask.maxOutputTokens ?? mostTokens, mostTokens),
    maxRetries: 0,
    abortSignal: ask.signal,
    // OpenAI would otherwise keep the person's code and replies.
    providerOptions: { openai: { store: false } },
  }).catch((error: unknown) => {
    ask.signal?.throwIfAborted();
    throw APICallError.isInstance(error) ? answeredWith(error, endpoint) : unanswered(error, endpoint);
  });
  const inputTokens = result.usage.inputTokens ?? Math.ceil(length / CHARACTERS_PER_TOKEN);
  const outputTokens = result.usage.outputTokens ?? Math.ceil(result.text.length / CHARACTERS_PER_TOKEN);
  return {
    text: result.text,
    whole: !['length', 'content-filter', 'error', 'interrupted'].includes(result.finishReason),
    inputTokens,
    outputTokens,
    costUsd: await costOf(endpoint, inputTokens, outputTokens),
  };
}

/** About the most that a turn can cost. */
export function mostCostOf(endpoint: Endpoint, { system, prompt, maxOutputTokens }: Prompt): Promise<number> {
  const inputTokens = Math.ceil((system.length + prompt.length) / CHARACTERS_PER_TOKEN);
  return costOf(endpoint, inputTokens, maxOutputTokens ?? limits.model.outputTokens);
}

async function costOf(endpoint: Endpoint, input_tokens: number, output_tokens: number): Promise<number> {
  if (!endpoint.price) {
    const { calcPrice } = await import('@pydantic/genai-prices');
    const listed = calcPrice({ input_tokens, output_tokens }, endpoint.model.replace(/^.*\//, ''));
    if (listed) return listed.total_price;
  }
  const [input, output] = endpoint.price ?? ASSUMED_PRICE;
  return (input_tokens * input + output_tokens * output) / 1e6;
}

/** Providers quote a wrong key in their errors. */
const said = (error: unknown, { key }: Endpoint) =>
  (key ? messageOf(error).replaceAll(key, '[secret]') : messageOf(error)).slice(0, 500);

function unanswered(error: unknown, endpoint: Endpoint): Refusal {
  if (isRefusal(error, 'address_refused')) return error;
  const retryable = isRefusal(error, 'unreachable', 'timeout');
  return new Refusal('model_failed', `The model gave no answer: ${said(error, endpoint)}`, { retryable });
}

function answeredWith(error: APICallError, endpoint: Endpoint): Refusal {
  const status = error.statusCode ?? 0;
  // Both providers also answer 429 when an account has no credit or is at its monthly cap, which no wait cures.
  const retryable =
    error.isRetryable && !/insufficient_quota|enforced_spend_limit_reached/.test(error.responseBody ?? '');
  const check = [401, 403].includes(status) ? 'Check its key.' : "Check the model's name, address and account.";
  return new Refusal(
    'model_failed',
    `${new URL(endpoint.baseUrl).host} answered ${status} (${said(error, endpoint)}). ${retryable ? 'Try again later.' : check}`,
    { retryable, status, retryAfter: retryAfterOf({ headers: error.responseHeaders ?? {} }) },
  );
}
