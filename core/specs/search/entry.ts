/** A parameter or a body field. */
export interface SearchField {
  /** A nested body field goes by its own name (`completed`), or dotted (`data.completed`). */
  name: string;
  description?: string;
  /** Its enum values, or those of its items. */
  values?: string[];
}

/** What search knows of one operation, or of one tool. Plain JSON. Long text is cut here, so pass it whole. */
export interface SearchEntry {
  /** `METHOD /path`, `query name` or `mutation name`. Any other text serves for a tool that has no operation. */
  key: string;
  /** What a candidate is called when that is not `key`: a tool's name, as several tools can share an operation. */
  id?: string;
  operationId?: string;
  summary?: string;
  description?: string;
  /** The spec's tags; for a tool, its vendor. */
  tags?: string[];
  /** Path and query parameters, or GraphQL arguments. */
  parameters?: SearchField[];
  /** Body fields two levels down, as many APIs wrap them (`data.completed`); for GraphQL, input objects' fields. */
  body?: SearchField[];
  /** Names of the successful reply's schema (of its items, for a list) and of its top-level fields. */
  reply?: string[];
  /** Whether the successful reply is an array. */
  returnsList?: boolean;
  deprecated?: boolean;
}

export interface Candidate {
  /** The entry's `id`, else its `key`. */
  operation: string;
  summary: string;
}

export interface SearchResult {
  /** Best first. */
  candidates: Candidate[];
  /** Whether the first candidate is sure enough to build without asking. */
  clear: boolean;
}
