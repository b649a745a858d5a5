import type { LanguageModel } from 'ai';
import { Refusal } from '../../proto/errors.ts';
import type { ModelChoice } from '../../proto/models.ts';

/** A model that can be asked. */
export interface Endpoint extends Required<ModelChoice> {
  key?: string;
  /** Dollars per million input and output tokens, where the list price does not apply. */
  price?: readonly [number, number];
}

const usual: Record<ModelChoice['provider'], Omit<ModelChoice, 'provider'>> = {
  anthropic: { baseUrl: 'https://api.anthropic.com/v1', model: 'claude-sonnet-5-5' },
  openai: { baseUrl: 'https://api.openai.com/v1', model: 'gpt-5.4' },
  compatible: {},
};

/** Fills in what was left out. An address may be typed as an origin, a base or the whole route. */
export function endpointOf(choice: ModelChoice & Pick<Endpoint, 'key' | 'price'>): Endpoint {
  const { provider, key, price } = choice;
  const model = choice.model || usual[provider].model;
  const typed = choice.baseUrl || usual[provider].baseUrl;
  if (!model || !typed) {
    throw new Refusal('invalid_input', 'A compatible endpoint needs its address and the name of a model. Give both.');
  }
  if (!key && provider !== 'compatible') throw new Refusal('invalid_input', `Enter your ${provider} API key.`);
  const { origin, pathname } = new URL(typed);
  const path = pathname.replace(/(\/(chat\/completions|messages|responses))?\/?$/, '');
  return { provider, model, baseUrl: origin + (path || '/v1'), key, price };
}

/** Providers load on first use: most installs never ask a model. */
export async function languageModel(endpoint: Endpoint, fetch: typeof globalThis.fetch): Promise<LanguageModel> {
  const settings = { baseURL: endpoint.baseUrl, apiKey: endpoint.key, fetch };
  switch (endpoint.provider) {
    case 'anthropic':
      return (await import('@ai-sdk/anthropic')).createAnthropic(settings)(endpoint.model);
    case 'openai':
      return (await import('@ai-sdk/openai')).createOpenAI(settings).responses(endpoint.model);
    case 'compatible': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      return createOpenAICompatible({ ...settings, name: 'compatible' }).chatModel(endpoint.model);
    }
  }
}
