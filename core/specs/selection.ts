import {
  type GraphQLField,
  type GraphQLNamedType,
  type GraphQLSchema,
  getNamedType,
  getNullableType,
  isInterfaceType,
  isLeafType,
  isListType,
  isObjectType,
  isRequiredArgument,
  isUnionType,
} from 'graphql';

type OutputField = GraphQLField<unknown, unknown>;

const MOST_LEAVES = 24;
const MOST_BRANCHES = 6;
const MOST_DEPTH = 4;
/** Fields that only wrap what was asked for. */
const WRAPPER = /^(nodes|edges|node|items|results|data|pageInfo|info|errors|userErrors)$/;
/** Fields that say which object a related one is. */
const LABEL = /^(id|name|title|login|slug|key|code|username|email|message)$/;

export const fieldsOf = (type: GraphQLNamedType): OutputField[] =>
  isObjectType(type) || isInterfaceType(type) ? Object.values(type.getFields()) : [];

const isFree = (field: OutputField) => !field.deprecationReason && !field.args.some(isRequiredArgument);
const leavesOf = (type: GraphQLNamedType) =>
  fieldsOf(type).filter((field) => isFree(field) && isLeafType(getNamedType(field.type)));

function labelsOf(type: GraphQLNamedType): OutputField[] {
  const leaves = leavesOf(type);
  const labels = leaves.filter(({ name }) => LABEL.test(name));
  return (labels.length > 0 ? labels : leaves).slice(0, 3);
}

function unionSelection(members: readonly GraphQLNamedType[]): string {
  // One name cannot be asked for with two types, even on different members.
  const types = new Map<string, string>();
  const fragments = members.slice(0, MOST_BRANCHES).flatMap((member) => {
    const names = leavesOf(member)
      .slice(0, MOST_LEAVES / 2)
      .filter(({ name, type }) => (types.get(name) ?? types.set(name, String(type)).get(name)) === String(type))
      .map(({ name }) => name);
    return names.length > 0 ? `... on ${member.name} { ${names.join(' ')} }` : [];
  });
  return ['__typename', ...fragments].join(' ');
}

/** An object's plain fields, what it wraps, and which objects it points to. Never a related list, which has no bound. */
export function defaultSelection(schema: GraphQLSchema, type: GraphQLNamedType, depth = 0): string {
  if (isUnionType(type)) return unionSelection(type.getTypes());
  const leaves = leavesOf(type);
  const kept = new Set([...labelsOf(type), ...leaves].slice(0, MOST_LEAVES));
  const isEnvelope =
    depth === 0 && (leaves.length === 0 || /(Payload|Response|Result|Page|Connection)$/.test(type.name));
  const hasNodes = fieldsOf(type).some(({ name }) => name === 'nodes');
  const branches = fieldsOf(type)
    .filter((field) => isFree(field) && !isLeafType(getNamedType(field.type)) && !(hasNodes && field.name === 'edges'))
    .filter((field) => field.args.length === 0 && getNamedType(field.type) !== schema.getQueryType())
    .values()
    .flatMap(({ name, type: fieldType }) => {
      const inner = getNamedType(fieldType);
      const unwraps = (WRAPPER.test(name) || isEnvelope) && depth < MOST_DEPTH && inner !== type;
      if (unwraps) return [`${name} { ${defaultSelection(schema, inner, depth + (WRAPPER.test(name) ? 1 : 2))} }`];
      const labels = isListType(getNullableType(fieldType)) ? [] : labelsOf(inner);
      return labels.length > 0 ? [`${name} { ${labels.map((label) => label.name).join(' ')} }`] : [];
    })
    .take(depth < 2 ? MOST_BRANCHES : MOST_BRANCHES / 2);
  return [...leaves.filter((leaf) => kept.has(leaf)).map(({ name }) => name), ...branches].join(' ') || '__typename';
}
