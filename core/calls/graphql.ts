import { createRequire } from 'node:module';
import type { DocumentNode, SelectionSetNode } from 'graphql';
import { messageOf } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import type { GraphqlPlan } from '../specs/operation.ts';
import { type JsonObject, own } from './json.ts';
import { invalidInput } from './validate.ts';

/** The paths that GraphQL is served on. */
export const GRAPHQL_PATH = /\/(graphql|gql)(\.\w+|\/v\d\w*)?\/?$/i;

let language: typeof import('graphql/language') | undefined;

function parse(source: string): DocumentNode {
  // Loaded on first use: most processes never meet GraphQL.
  language ??= createRequire(import.meta.url)('graphql/language') as typeof import('graphql/language');
  return language.parse(source, { noLocation: true, maxTokens: limits.calls.graphqlTokens });
}

/** The agent's own selection, in its braces. It parses as one selection set, so it cannot add a second operation. */
function selectionOf(name: string, text: string): string {
  const selection = text.trim().startsWith('{') ? `${text}\n` : `{ ${text}\n}`;
  try {
    if (parse(selection).definitions.length === 1) return selection;
  } catch (error) {
    throw invalidInput(`${name} is not a GraphQL selection such as "id owner { name }" (${messageOf(error)})`);
  }
  throw invalidInput(`${name} must be one selection, such as "id owner { name }"`);
}

/** Arguments travel as variables, never in the document's text. */
export function graphqlBody({ type, field, variables: types, selection }: GraphqlPlan, input: JsonObject): string {
  const names = Object.keys(types).filter((name) => own(input, name) !== undefined);
  const list = (write: (name: string) => string) => (names.length > 0 ? `(${names.map(write).join(', ')})` : '');
  const chosen = selection && own(input, selection.input);
  const fields = selection && (chosen ? selectionOf(selection.input, String(chosen)) : `{ ${selection.fields} }`);
  const call = `${field}${list((name) => `${name}: $${name}`)}${fields ? ` ${fields}` : ''}`;
  return JSON.stringify({
    query: `${type}${list((name) => `$${name}: ${types[name]}`)} { ${call} }`,
    variables: Object.fromEntries(names.map((name) => [name, input[name]])),
  });
}

/** Every root field that a document could run, as `query name` or `mutation name`; `undefined` if it is not GraphQL. */
export function rootFieldsOf(source: string): string[] | undefined {
  let document: DocumentNode;
  try {
    document = parse(source);
  } catch {
    return undefined;
  }
  const fragments = Map.groupBy(
    document.definitions.filter((definition) => definition.kind === 'FragmentDefinition'),
    (fragment) => fragment.name.value,
  );
  const fields = new Set<string>();
  const spread = new Set<string>();
  const visit = (type: string, { selections }: SelectionSetNode): void => {
    for (const selection of selections) {
      if (selection.kind === 'Field') fields.add(`${type} ${selection.name.value}`);
      else if (selection.kind === 'InlineFragment') visit(type, selection.selectionSet);
      else if (!spread.has(`${type} ${selection.name.value}`)) {
        spread.add(`${type} ${selection.name.value}`);
        for (const fragment of fragments.get(selection.name.value) ?? []) visit(type, fragment.selectionSet);
      }
    }
  };
  for (const definition of document.definitions) {
    if (definition.kind === 'OperationDefinition') visit(definition.operation, definition.selectionSet);
  }
  return fields.size > 0 ? [...fields] : undefined;
}
