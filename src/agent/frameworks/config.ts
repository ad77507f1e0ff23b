import * as v from 'valibot';

export const interruptsSchema = v.union([
  v.literal('text'),
  v.strictObject({ approve: v.unknown(), reject: v.unknown() }),
]);

/** The user's own words, or one value for a yes and another for a no. */
export type InterruptsConfig = v.InferOutput<typeof interruptsSchema>;
