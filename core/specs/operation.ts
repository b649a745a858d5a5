import type { Effect } from '../../proto/capability.ts';

export type JsonType = 'string' | 'number' | 'integer' | 'boolean' | 'array' | 'object' | 'null';

/** The part of JSON Schema that the compiler emits: finite, with no references, and valid in every draft since 6. */
export interface Schema {
  type?: JsonType | JsonType[];
  description?: string;
  enum?: unknown[];
  default?: unknown;
  format?: string;
  pattern?: string;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: true;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  anyOf?: Schema[];
}

/** A plain object, as MCP clients demand of a tool's input. */
export interface InputSchema extends Schema {
  type: 'object';
  properties: Record<string, Schema>;
}

/** OpenAPI's styles, with Swagger's `tsv` and parameters whose content is JSON. */
export type Style =
  'simple' | 'label' | 'matrix' | 'form' | 'spaceDelimited' | 'pipeDelimited' | 'tabDelimited' | 'deepObject' | 'json';

export interface Serialization {
  style: Style;
  explode: boolean;
}

export interface ParameterPlan extends Serialization {
  /** On the wire. */
  name: string;
  in: 'path' | 'query' | 'header' | 'cookie';
  /** Sent when the input leaves out a required parameter whose value the spec fixes. */
  fixed?: unknown;
}

export interface BodyPlan {
  mediaType: string;
  encoding: 'json' | 'form' | 'multipart' | 'raw';
  /** Whether the body is the input's `body`, rather than every input that is not a parameter. */
  whole: boolean;
  /** Whether it is sent even when it has no fields. */
  required: boolean;
  /** Form and multipart fields that are not sent the usual way, by their names on the wire. */
  fields?: Record<string, Partial<Serialization> & { file?: true; contentType?: string }>;
}

export interface HttpPlan {
  kind: 'http';
  method: string;
  /** The path of the spec's server: empty, or with a leading slash and no trailing one. */
  base: string;
  /** Set when the operation has a server of its own on another of the connection's hosts. */
  origin?: string;
  path: string;
  /** By their names in the input. */
  parameters: Record<string, ParameterPlan>;
  body?: BodyPlan;
  accept?: string;
  /** The vendor's own names of inputs that were renamed because MCP clients refuse them, by their new names. */
  renamed?: Record<string, string>;
}

export interface GraphqlPlan {
  kind: 'graphql';
  /** The endpoint's path. */
  base: string;
  /** Set when the endpoint is on another of the connection's hosts. */
  origin?: string;
  type: 'query' | 'mutation';
  field: string;
  /** Each argument's GraphQL type, such as `[ID!]!`. */
  variables: Record<string, string>;
  /** For a field that returns objects: the default selection, and the input that replaces it. */
  selection?: { fields: string; input: string };
}

/** One compiled operation: plain JSON that needs nothing else of its spec. The order of its keys matters. */
export interface Operation {
  /** `METHOD /path`, `query name` or `mutation name`. Approvals and reclassifications stand for this. */
  key: string;
  operationId?: string;
  /** In snake case, unique in its spec, and short enough for `<vendor>__<name>`. */
  name: string;
  summary: string;
  description: string;
  /** Before any reclassification by the person. */
  effect: Effect;
  inputSchema: InputSchema;
  plan: HttpPlan | GraphqlPlan;
}

/** An operation that no tool can be made of. */
export interface Skipped {
  key: string;
  operationId?: string;
  reason: string;
}

/** What the compiler needs to know of the connection. */
export interface SpecContext {
  vendor: string;
  baseUrl: string;
  /** Further hosts of the connection. */
  hosts?: readonly string[];
  /** Names of the headers and query parameters that the connection adds itself, which are never inputs. */
  supplied?: readonly string[];
}
