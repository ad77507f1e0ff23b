import * as v from 'valibot';

// Shorthands for schemas. Descriptions reach the published JSON Schemas.

export const text = v.pipe(v.string(), v.trim(), v.nonEmpty('Must not be empty.'));

export const count = v.pipe(v.number(), v.integer(), v.minValue(1));

export const textList = v.pipe(
  v.union([text, v.array(text)]),
  v.transform((value) => [value].flat()),
);

export function optional<Schema extends v.GenericSchema>(schema: Schema, description: string) {
  return v.optional(v.pipe(schema, v.description(description)));
}
