import type { Effect } from '../../proto/capability.ts';
import { limits } from '../../proto/limits.ts';
import { isObject, type JsonObject } from '../calls/json.ts';
import { type Declarations, moduleFailed } from '../calls/sandbox/sandbox.ts';
import { typeOf } from '../calls/validate.ts';
import { inputName, snake } from './names.ts';
import type { InputSchema } from './operation.ts';
import { References } from './references.ts';
import { Schemas } from './schemas.ts';
import { Shapes } from './shapes.ts';
import { brief } from './text.ts';

/** A tool that is a module. */
export interface Module {
  source: string;
  name: string;
  description: string;
  inputSchema: InputSchema;
  /** From its proof. A module that reads is held to that. */
  effect: Effect;
}

const NAME_WORDS = 6;

/** How a module appears to agents. The goal and the example stand in for what it does not say of itself. */
export function describeModule(declared: Declarations, goal: string, example?: JsonObject) {
  const fromGoal = snake(goal)
    .split('_')
    .filter((word) => !/^(a|an|the|my)$/.test(word));
  return {
    name: snake(declared.name?.slice(0, 200) ?? '') || fromGoal.slice(0, NAME_WORDS).join('_') || 'module',
    description: brief(declared.description?.trim() || goal, limits.specs.description),
    inputSchema: schemaOf(declared.inputSchema ?? schemaLike(example)),
  };
}

function schemaLike(example: JsonObject = {}): JsonObject {
  const fields = Object.entries(example).map(([name, value]) => {
    return [name, value === null ? {} : { type: typeOf(value).replace('integer', 'number') }];
  });
  return { properties: Object.fromEntries(fields), additionalProperties: true };
}

/** Redrawn as a vendor's schema is, so that no module can make a client refuse the whole tool list. */
function schemaOf(declared: JsonObject): InputSchema {
  const shapes = new Shapes(new References(declared));
  const shape = shapes.of(declared);
  const fields = shapes.writable(shape).map(([name, node]) => ({ name, node, required: shapes.requires(shape, name) }));
  const unsafe = fields.find(({ name }) => inputName(name, new Set(), '') !== name);
  if (unsafe) {
    const message = `MCP clients refuse the input name "${brief(unsafe.name, 100)}". Use letters, digits, "_", "." and "-".`;
    throw moduleFailed([{ message }]);
  }
  const { additionalProperties: others } = declared;
  return new Schemas(shapes).inputOf(fields, others === true || isObject(others) || Boolean(shape.choices));
}

/**
 * The effect of a module whose proof saw only `seen`: up to its first write, or nothing at all. Methods that its
 * source names can only raise it, and every request is classified again as it leaves.
 */
export function effectOfModule(source: string, seen: Effect | undefined): Effect {
  if (seen === 'read' || seen === 'destructive') return seen;
  if (/["'`]delete["'`]/i.test(source)) return 'destructive';
  return seen ?? (/["'`](post|put|patch)["'`]/i.test(source) ? 'write' : 'read');
}
