import type { Effect } from '../../proto/capability.ts';
import type { ToolView } from '../../proto/toolbox.ts';
import type { Connection } from '../connections/entities.ts';
import type { Definition, Tool } from './entities.ts';

/** What lists show of a definition. */
export function outsideOf(definition: Definition) {
  const compiled = definition.kind === 'compiled';
  const { name, description, effect, inputSchema } = compiled ? definition.operation : definition.module;
  const operation = compiled ? definition.operation.key : null;
  return { operation, name, description, effect, inputSchema: { ...inputSchema } };
}

export const sourceOf = (definition: Definition): string =>
  definition.kind === 'compiled' ? JSON.stringify(definition.operation, null, 2) : definition.module.source;

/** No vendor and no tool has this name. */
export const EXECUTE = 'execute';
export const executeName = ({ id }: Connection): string => `${EXECUTE}__${id}`;

export const fullName = ({ vendor, name }: Pick<Tool, 'vendor' | 'name'>): string => `${vendor}__${name}`;

export function splitName(full: string): Pick<Tool, 'vendor' | 'name'> | undefined {
  const at = full.indexOf('__');
  return at > 0 ? { vendor: full.slice(0, at), name: full.slice(at + 2) } : undefined;
}

export const effectOf = ({ operation, effect }: Pick<Tool, 'operation' | 'effect'>, connection?: Connection): Effect =>
  (operation && connection?.reclassified[operation]) || effect;

export function summarise(tool: Tool, connection?: Connection) {
  const { vendor, name, description } = tool;
  return { tool: fullName(tool), vendor, name, description, effect: effectOf(tool, connection) };
}

export function viewTool(tool: Tool, connection?: Connection): ToolView {
  const { id, connectionId, version, author, proof } = tool;
  const retiredAt = tool.retiredAt?.toISOString() ?? null;
  return {
    id,
    ...summarise(tool, connection),
    connectionId,
    operation: tool.operation ?? null,
    version,
    author,
    proof,
    retiredAt,
  };
}
