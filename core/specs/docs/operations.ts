import { limits } from '../../../proto/limits.ts';
import { resolveUrl } from '../../calls/address.ts';
import type { Operation } from '../operation.ts';

function requestOf({ plan }: Operation, baseUrl: string): string {
  if (plan.kind === 'graphql') {
    const variables = Object.entries(plan.variables).map(([name, type]) => `${name}: ${type}`);
    const call = `${plan.type} ${plan.field}(${variables.join(', ')}) ${plan.selection?.fields ?? ''}`;
    return `POST ${new URL(plan.base, baseUrl)} (GraphQL)\n${call}`;
  }
  const address = resolveUrl(plan.origin ?? baseUrl, plan.path, plan.base).href.replace(/%7[BD]/g, decodeURIComponent);
  const places = Object.values(plan.parameters).map((parameter) => `${parameter.name} in the ${parameter.in}`);
  if (plan.body) places.push(`other input in the body, as ${plan.body.mediaType}`);
  return `${plan.method} ${address}\n${places.join('; ')}`;
}

/** A spec's operations as docs for the author of a module: as many, from the first on, as fit. */
export function docsOf(operations: Operation[], baseUrl: string): string {
  let text = '';
  for (const operation of operations) {
    const { description, inputSchema } = operation;
    const entry = `## ${requestOf(operation, baseUrl)}\n${description}\nInput: ${JSON.stringify(inputSchema)}\n\n`;
    if (text.length + entry.length <= limits.docs.excerptLength) text += entry;
  }
  return text;
}
