import { isRefusal, Refusal } from '../../proto/errors.ts';
import type { HttpPlan, InputSchema, Operation } from '../specs/operation.ts';
import { isObject, type JsonObject, own } from './json.ts';
import { fitsType, invalidInput, validate } from './validate.ts';

/** An input that passed. `unnamed` holds body fields that the spec does not name, given on purpose under `body`. */
export interface Accepted {
  input: JsonObject;
  unnamed?: JsonObject;
}

function split(object: JsonObject, isKnown: (name: string) => unknown): [known: JsonObject, others?: JsonObject] {
  const given = Object.entries(object).filter(([, value]) => value !== undefined);
  const { known = [], others } = Object.groupBy(given, ([name]) => (isKnown(name) ? 'known' : 'others'));
  return [Object.fromEntries(known), others && Object.fromEntries(others)];
}

/** Takes a renamed input by the vendor's own name too, and a parameter's `null` as "left out", as some models mean it. */
function tidier({ properties }: InputSchema, plan: HttpPlan): (input: JsonObject) => JsonObject {
  const aliases = Object.entries(plan.renamed ?? {}).filter(([, name]) => !Object.hasOwn(properties, name));
  const neverNull = Object.keys(plan.parameters).filter((name) => {
    const schema = properties[name];
    return !schema?.type || !fitsType(schema, null);
  });
  // A body that takes any fields is offered as `body`, but its fields may come flat like any other's.
  const gathers =
    plan.body?.whole && plan.body.required && properties.body?.type === 'object' && !properties.body.properties;
  return (given) => {
    let input = given;
    for (const [safe, name] of aliases) {
      if (own(input, name) === undefined || own(input, safe) !== undefined) continue;
      input = { ...input, [name]: undefined, [safe]: input[name] };
    }
    for (const name of neverNull) if (input[name] === null) input = { ...input, [name]: undefined };
    if (!gathers || input.body !== undefined) return input;
    const [known, body] = split(input, (name) => own(properties, name));
    return { ...known, body };
  };
}

/** A misspelt input is refused rather than dropped or sent. Specs do leave fields out, so `body` can carry those. */
export function acceptor({
  plan,
  inputSchema,
}: Pick<Operation, 'plan' | 'inputSchema'>): (given: JsonObject) => Accepted {
  const schema = { additionalProperties: false, ...inputSchema };
  if (plan.kind !== 'http') return (given) => ({ input: validate(schema, given) });
  const tidy = tidier(inputSchema, plan);
  const { properties } = inputSchema;
  if (!plan.body || properties.body || schema.additionalProperties)
    return (given) => ({ input: validate(schema, tidy(given)) });

  return (given) => {
    try {
      if (!isObject(given.body)) return { input: validate(schema, tidy(given)) };
      const [named, unnamed] = split(given.body, (name) => own(properties, name) && !own(plan.parameters, name));
      const twice = Object.keys(named).find((name) => own(given, name) !== undefined);
      if (twice) throw invalidInput(`${twice} is given twice, by itself and under body`);
      return { input: validate(schema, tidy({ ...given, ...named, body: undefined })), unnamed };
    } catch (error) {
      if (!isRefusal(error) || !error.message.includes('is not a field of this tool')) throw error;
      throw new Refusal(error.code, `${error.message} A body field that the spec leaves out can go under "body".`);
    }
  };
}
