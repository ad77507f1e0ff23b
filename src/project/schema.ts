import * as v from 'valibot';
import { systemEntries } from '../agent/config.ts';
import { versionSchema } from '../agent/versions.ts';
import { count, described, optional, text, textList } from '../config/fields.ts';
import { instantSchema } from '../config/instant.ts';
import { judgeSchema, rubricSchema } from '../judge/config.ts';
import { userSchema } from '../user/config.ts';
import type { Json } from '../util/json.ts';
import { declaredHooksSchema } from './declared-hooks.ts';

export const DEFAULT_CONCURRENCY = 64;

const cassettesSchema = v.strictObject({
  folder: optional(text, 'Where cassettes are kept. The default is cassettes/.'),
  volatile: optional(textList, 'Regular expressions for values that differ on every run, such as booking references.'),
  volatile_fields: optional(textList, 'Fields of tool calls, facts and context whose values differ on every run.'),
  personal_fields: optional(textList, 'Fields whose values never reach a cassette.'),
});

const perMillionTokens = v.pipe(v.number(), v.minValue(0));
const priceSchema = v.strictObject({
  input: perMillionTokens,
  output: perMillionTokens,
  cached_input: optional(perMillionTokens, "For input that is read from the provider's cache. The default is `input`."),
  cache_write: optional(perMillionTokens, 'For input that is written to that cache. The default is `input`.'),
});

const projectCheckSchema = v.strictObject({
  id: optional(text, "Its name in reports. By default, the checker's name."),
  checker: described(
    v.union([text, v.objectWithRest({ name: text }, v.unknown() as v.GenericSchema<unknown, Json>)]),
    "A checker's name, or its name with its settings.",
  ),
  critical: optional(
    v.boolean(),
    'One breach fails --against and the gate. The default for never_call, never_say and never_carries_over.',
  ),
});

const systemSchema = v.strictObject({
  name: optional(text, 'What reports and committed files call the agent. The default is "agent".'),
  ...systemEntries,
  versions: optional(
    v.record(text, versionSchema),
    'Other versions of the agent, by name. Each gives only what differs from these settings.',
  ),
  simulated_user: described(userSchema, 'The simulated user that talks to the agent.'),
});

export const projectSchema = v.strictObject({
  $schema: v.optional(v.string()),
  scenarios: described(textList, 'Files, folders or globs: YAML, JSON, JSON Lines, CSV or a module.'),
  tools: optional(text, 'A module of tools. Its export `state` is the initial state of the fixtures.'),
  agent_tools: optional(
    textList,
    "The names of all of the agent's own tools. Goals and checks may then name no other.",
  ),
  checks: optional(text, 'A module of named checkers.'),
  every_conversation: optional(v.array(projectCheckSchema), 'Checks in code on every conversation, logged ones too.'),
  allow: optional(textList, 'Tools whose writes need no place in a goal.'),
  judge: optional(judgeSchema, "The model that decides expect lines and rubrics. The default is the goal check's."),
  rubrics: optional(
    v.array(rubricSchema),
    'Scales, with an anchor for each score, on which the judge rates the agent.',
  ),
  hooks: optional(
    v.union([text, declaredHooksSchema]),
    'setup, observe and teardown, which run per conversation: a module, or a request or command for each.',
  ),
  now: optional(instantSchema, 'The frozen clock. A scenario may override it.'),
  patch_date: optional(v.boolean(), "Make Date show the frozen clock inside the agent's and the tools' code."),
  replicates: optional(count, 'Conversations per scenario, each with a differently seeded user. The default is 1.'),
  concurrency: optional(count, `The most conversations at once. The default is ${DEFAULT_CONCURRENCY}.`),
  allow_live_writes: optional(v.boolean(), 'Let tools that reach outside and are not readOnly run.'),
  cassettes: optional(cassettesSchema, 'Where recordings are kept, and what is masked in them.'),
  system: described(systemSchema, 'The agent under test.'),
  simulated_users: optional(v.record(text, userSchema), 'Other simulated users, by name.'),
  prices: optional(v.record(text, priceSchema), 'By model name: the price of a million tokens in and out.'),
});

/** The project file, with its variables filled in. */
export type Settings = v.InferOutput<typeof projectSchema>;
