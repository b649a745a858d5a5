import { type Endpoint, endpointOf } from '../../core/model/endpoint.ts';
import { messageOf, Refusal } from '../../proto/errors.ts';
import { environment } from '../platform/environment.ts';

/** The model that the operator set, if any. Settings that name half of one stop the start. */
export function operatorModel(): Endpoint | undefined {
  const { GRAFT_MODEL_PROVIDER: provider, GRAFT_MODEL_KEY: key, GRAFT_MODEL_PRICE: price } = environment;
  const { GRAFT_MODEL_NAME: model, GRAFT_MODEL_URL: baseUrl } = environment;
  if (!provider && !key && !model && !baseUrl) return undefined;
  // A guess could send the key to the wrong provider.
  if (!provider) throw new Refusal('invalid_input', 'Set GRAFT_MODEL_PROVIDER to anthropic, openai or compatible.');
  try {
    return endpointOf({ provider, key, model, baseUrl, price });
  } catch (error) {
    throw new Refusal(
      'invalid_input',
      `${messageOf(error)} See GRAFT_MODEL_KEY, GRAFT_MODEL_URL and GRAFT_MODEL_NAME.`,
    );
  }
}
