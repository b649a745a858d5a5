import * as fc from 'fast-check';

const FORMATS = {
  date: '2024-02-29',
  'date-time': '2024-02-29T12:00:00Z',
  time: '12:00:00Z',
  duration: 'P1D',
  uri: 'https://example.com/a?b=c',
  email: 'a@example.com',
  uuid: '3f2b8c1e-5a4d-4e6f-9b7a-1c2d3e4f5a6b',
  hostname: 'example.com',
  ipv4: '192.0.2.1',
  ipv6: '2001:db8::1',
};

function texts({ format, pattern, minLength = 1, maxLength = minLength + 8 }) {
  if (format) return fc.constant(FORMATS[format]);
  const plain = fc.string({
    unit: fc.constantFrom(...'abZ09 é&=+#?%'),
    minLength,
    maxLength: Math.max(minLength, maxLength),
  });
  try {
    return pattern ? fc.stringMatching(new RegExp(pattern), { size: 'xsmall' }) : plain;
  } catch {
    return plain;
  }
}

function integers({ minimum, maximum, exclusiveMinimum, exclusiveMaximum }) {
  const high = exclusiveMaximum === undefined ? maximum : exclusiveMaximum - 1;
  const min = Math.ceil(exclusiveMinimum === undefined ? (minimum ?? Math.min(0, high ?? 0)) : exclusiveMinimum + 1);
  return fc.integer({ min, max: Math.max(min, Math.floor(high ?? min + 1000)) });
}

/** Values that a compiled schema describes. */
export function inputsFor(schema) {
  const { anyOf, ...own } = schema;
  if (anyOf) {
    const joined = (choice) => ({
      ...own,
      ...choice,
      properties: { ...own.properties, ...choice.properties },
      required: [...(own.required ?? []), ...(choice.required ?? [])],
    });
    return fc.oneof(...anyOf.map((choice) => inputsFor(joined(choice))));
  }
  if (schema.enum) return fc.constantFrom(...schema.enum.filter((value) => value !== null));
  const [type] = [schema.type ?? 'string'].flat();
  if (type === 'null') return fc.constant(null);
  if (type === 'boolean') return fc.boolean();
  if (type === 'integer' || type === 'number') return integers(schema);
  if (type === 'array') {
    const minLength = schema.minItems ?? 1;
    return (schema.uniqueItems ? fc.uniqueArray : fc.array)(inputsFor(schema.items), {
      selector: (item) => JSON.stringify(item),
      minLength,
      maxLength: Math.max(minLength, Math.min(2, schema.maxItems ?? 2)),
    });
  }
  if (type !== 'object') return texts(schema);
  if (schema.properties?.base64) return fc.constant({ base64: 'AAEC' });
  const fields = Object.entries(schema.properties ?? {}).map(([name, field]) => [name, inputsFor(field)]);
  return fc.record(Object.fromEntries(fields), { requiredKeys: [...new Set(schema.required ?? [])] });
}

/** Inputs of a tool that also heed its description's "Give id, or owner and repo.", which no schema of a tool can say. */
export function toolInputs({ inputSchema, description }) {
  const sets =
    /Give ([^.]+, or [^.]+)\.$/
      .exec(description)?.[1]
      .split(', or ')
      .map((set) => set.split(' and ')) ?? [];
  if (!sets.length || !sets.flat().every((name) => inputSchema.properties[name])) return inputsFor(inputSchema);
  const withOnly = (set) => {
    const kept = Object.entries(inputSchema.properties).filter(
      ([name]) => set.includes(name) || !sets.flat().includes(name),
    );
    return inputsFor({
      ...inputSchema,
      properties: Object.fromEntries(kept),
      required: [...(inputSchema.required ?? []), ...set],
    });
  };
  return fc.oneof(...sets.map(withOnly));
}
