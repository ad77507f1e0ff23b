import * as v from 'valibot';
import { count, optional, text } from '../config/fields.ts';
import { modelEntries, modelSchema } from '../model/config.ts';
import { userRuleSchema } from '../scenario/schema.ts';

export const DEFAULT_MAX_TURNS = 12;

const sharedEntries = {
  max_turns: optional(count, `The most messages that a user sends. The default is ${DEFAULT_MAX_TURNS}.`),
  stall_after: optional(
    count,
    'Answers in a row with nothing new that end a conversation: 2, or 4 where tool calls cannot be seen.',
  ),
  prompts: optional(text, 'A YAML file of prompts that replace the built-in ones.'),
  goal_check: optional(modelSchema, "The model that decides prose goals. The default is the user's own."),
};

export const userSchema = v.variant('provider', [
  v.strictObject({
    ...modelEntries,
    ...sharedEntries,
    manner: optional(text, 'A YAML file that says how people write, from simulated-users --fit.'),
  }),
  v.strictObject({
    provider: v.literal('rules'),
    rules: optional(v.array(userRuleSchema), "Tried in order, after a scenario's own."),
    ...sharedEntries,
  }),
]);

export type UserConfig = v.InferOutput<typeof userSchema>;
