import {
  buildClientSchema,
  buildSchema,
  type GraphQLArgument,
  type GraphQLField,
  type GraphQLInputField,
  type GraphQLInputType,
  type GraphQLNamedInputType,
  type GraphQLSchema,
  getIntrospectionQuery,
  getNamedType,
  getNullableType,
  type IntrospectionQuery,
  isEnumType,
  isInputObjectType,
  isLeafType,
  isListType,
  isNonNullType,
  isRequiredArgument,
  isRequiredInputField,
} from 'graphql';
import { messageOf } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import type { JsonObject } from '../calls/json.ts';
import { unreadable } from './document.ts';
import { type Compiling, collect, type Draft } from './drafts.ts';
import { searchBody, searchField } from './entries.ts';
import { inputName } from './names.ts';
import type { GraphqlPlan, SpecContext } from './operation.ts';
import { type Field, Schemas } from './schemas.ts';
import { defaultSelection, fieldsOf } from './selection.ts';
import { Shapes } from './shapes.ts';
import { brief } from './text.ts';

export const introspectionQuery = getIntrospectionQuery();

const SCALARS: Record<string, string> = {
  String: 'string',
  ID: 'string',
  Int: 'integer',
  Float: 'number',
  Boolean: 'boolean',
};

/** GraphQL's input types as JSON Schema nodes, so that one set of rules sizes every tool's input. */
class InputNodes {
  readonly #named = new Map<GraphQLNamedInputType, JsonObject>();

  of({ type, description }: GraphQLArgument | GraphQLInputField): JsonObject {
    return { ...this.#ofType(type), ...(description && { description }) };
  }

  #ofType(type: GraphQLInputType): JsonObject {
    const inner = getNullableType(type) as GraphQLInputType;
    const node = isListType(inner)
      ? { type: 'array', items: this.#ofType(inner.ofType) }
      : this.#ofNamed(getNamedType(inner));
    return isNonNullType(type) ? node : { ...node, nullable: true };
  }

  #ofNamed(type: GraphQLNamedInputType): JsonObject {
    if (isEnumType(type)) return { type: 'string', enum: type.getValues().map(({ name }) => name) };
    if (!isInputObjectType(type))
      return Object.hasOwn(SCALARS, type.name) ? { type: SCALARS[type.name] } : { description: type.name };
    const known = this.#named.get(type);
    if (known) return known;
    const fields = Object.values(type.getFields());
    const properties: JsonObject = {};
    const required = fields.filter(isRequiredInputField).map(({ name }) => name);
    const node = { type: 'object', properties, required };
    this.#named.set(type, node);
    // Each field is made when first read: input types refer to each other in chains too long for the stack.
    for (const field of fields) {
      let made: JsonObject | undefined;
      Object.defineProperty(properties, field.name, { enumerable: true, get: () => (made ??= this.of(field)) });
    }
    return node;
  }
}

function schemaOf(source: string | JsonObject): GraphQLSchema {
  try {
    if (typeof source === 'string') return buildSchema(source, { assumeValid: true });
    return buildClientSchema(source as unknown as IntrospectionQuery, { assumeValid: true });
  } catch (error) {
    throw unreadable(`The GraphQL schema cannot be read: ${messageOf(error)} Correct it and try again.`);
  }
}

/** A tool for each query and mutation of a schema, given as SDL or as the data of an introspection. */
export function compileGraphql(source: string | JsonObject, endpoint: URL, context: SpecContext): Compiling {
  const schema = schemaOf(source);
  const nodes = new InputNodes();
  const shapes = new Shapes({ target: () => undefined });
  const schemas = new Schemas(shapes);
  const origin = endpoint.origin === new URL(context.baseUrl).origin ? undefined : endpoint.origin;

  function draft(type: GraphqlPlan['type'], field: GraphQLField<unknown, unknown>): Draft {
    const key = `${type} ${field.name}`;
    const args = field.args.map(
      (arg): Field => ({ name: arg.name, node: nodes.of(arg), required: isRequiredArgument(arg) }),
    );
    const variables = Object.fromEntries(field.args.map((arg) => [arg.name, String(arg.type)]));
    const plan: GraphqlPlan = {
      kind: 'graphql',
      base: endpoint.pathname,
      ...(origin && { origin }),
      type,
      field: field.name,
      variables,
    };
    const returned = getNamedType(field.type);
    const names = fieldsOf(returned).map(({ name }) => name);
    const inputs = [...args];
    if (!isLeafType(returned)) {
      const fields = defaultSelection(schema, returned);
      plan.selection = { fields, input: inputName('select', new Set(Object.keys(variables)), 'graphql') };
      const chosen = new Set(fields.split(' '));
      const others = fieldsOf(returned)
        .filter(({ name }) => !chosen.has(name))
        .map(({ name, type: other }) => (isLeafType(getNamedType(other)) ? name : `${name} {…}`));
      const more = others.length > 0 ? ` It also has: ${brief(others.join(', '), limits.specs.description)}` : '';
      const note = `GraphQL fields of ${returned.name} to return, in place of "${fields}".${more}`;
      inputs.push({ name: plan.selection.input, node: { type: 'string' }, required: false, note });
    }
    const description = brief(field.description, limits.specs.description);
    const summary = brief(description.split('. ', 1)[0], limits.specs.summary);
    return {
      operation: {
        key,
        operationId: field.name,
        summary,
        description: description || `The GraphQL ${key}, which returns ${field.type}.`,
        effect: type === 'query' ? 'read' : 'write',
        inputSchema: schemas.inputOf(inputs),
        plan,
      },
      entry: {
        key,
        operationId: field.name,
        summary,
        description,
        parameters: args.map((arg) => searchField(shapes, arg)),
        body: args.flatMap(({ node }) => searchBody(shapes, node)),
        reply: [returned.name, ...names],
        returnsList: isListType(getNullableType(field.type)) || returned.name.endsWith('Connection'),
        deprecated: Boolean(field.deprecationReason),
      },
    };
  }

  const roots = [
    ['query', schema.getQueryType()],
    ['mutation', schema.getMutationType()],
  ] as const;
  const sources = roots.flatMap(([type, root]) =>
    (root ? fieldsOf(root) : []).map((field) => ({
      key: `${type} ${field.name}`,
      operationId: field.name,
      draft: () => draft(type, field),
    })),
  );
  return collect(sources, context);
}
