import * as v from 'valibot';

// Shorthands for schemas. Descriptions reach the published JSON Schemas.

// JSON Schema has no form for `v.trim()`, but passes over a transform.
export const text = v.pipe(
  v.string(),
  v.transform((value) => value.trim()),
  v.nonEmpty(),
);

export const count = v.pipe(v.number(), v.integer(), v.minValue(1));

export const textList = v.pipe(
  v.union([text, v.array(text)]),
  v.transform((value) => [value].flat()),
);

export function described<Schema extends v.GenericSchema>(schema: Schema, description: string): Schema {
  // Conversion to JSON Schema stops at the first transform, so the description has to come before it.
  const [first, ...rest] = pipeSteps(schema);
  return { ...schema, pipe: [first, v.description(description), ...rest] };
}

export function optional<Schema extends v.GenericSchema>(schema: Schema, description: string) {
  return v.optional(described(schema, description));
}

function pipeSteps(step: object): object[] {
  return 'pipe' in step && Array.isArray(step.pipe) ? step.pipe.flatMap(pipeSteps) : [step];
}
