import * as v from 'valibot';
import { durationText } from '../config/duration.ts';
import { count, described, optional, text, textList } from '../config/fields.ts';
import { instantSchema } from '../config/instant.ts';
import type { Json, JsonObject } from '../util/json.ts';
import { faultSchema } from './faults.ts';

// Every document holds only JSON, so there is nothing to check.
const json = v.unknown() as v.GenericSchema<unknown, Json>;
const data: v.GenericSchema<Record<string, unknown>, JsonObject> = v.record(v.string(), json);

// Facts list their types, unlike other data: where text is allowed, 12.50 and 1.10 keep the spelling that the user will say.
const fact: v.GenericSchema<unknown, Json> = v.union([
  v.string(),
  v.number(),
  v.boolean(),
  v.null(),
  v.array(v.lazy(() => fact)),
  v.record(
    v.string(),
    v.lazy(() => fact),
  ),
]);
const facts: v.GenericSchema<Record<string, unknown>, JsonObject> = v.record(v.string(), fact);

const goal = v.union([text, v.pipe(data, v.minEntries(1, 'The goal is empty. Say what the user wants.'))]);

function regexProblem(source: string): string | undefined {
  try {
    new RegExp(source, 'i');
    return undefined;
  } catch (error) {
    return `${(error as Error).message}. Put a backslash before a sign that is meant literally.`;
  }
}

/** A rule of the rule-played user. */
export const userRuleSchema = v.strictObject({
  when: described(
    v.pipe(
      v.string(),
      v.nonEmpty(),
      v.rawTransform(({ dataset, addIssue }) => {
        const message = regexProblem(dataset.value);
        if (message) addIssue({ message });
        return dataset.value;
      }),
    ),
    "A regular expression, matched against the agent's last answer in any letter case.",
  ),
  say: optional(v.pipe(textList, v.nonEmpty()), 'The reply, or several wordings of it. {name} stands for a fact.'),
  call: optional(text, 'One of user_tools, which the user calls first. In say, {result} stands for what it gave.'),
  args: optional(data, 'The arguments of that call.'),
  leave: optional(v.boolean(), 'The user leaves after saying this.'),
  once: optional(v.boolean(), 'The rule is used at most once in a conversation.'),
});

export const constraintSchema = v.strictObject({
  id: optional(text, "Its name in reports. By default, the checker's name."),
  state_at_turn: optional(count, 'The turn at which the user says the utterance.'),
  utterance: optional(text, 'What the user says, word for word.'),
  checker: optional(
    v.union([text, v.objectWithRest({ name: text }, json)]),
    "A checker's name, or its name with its settings.",
  ),
  critical: optional(
    v.boolean(),
    'One breach fails --against and the gate. The default for never_call, never_say and never_carries_over.',
  ),
});

const interruption = v.strictObject({
  at_turn: described(count, 'The turn at which the user says the utterance.'),
  utterance: described(text, 'What the user says, word for word.'),
  resumes_goal: optional(v.boolean(), 'Whether the user goes back to its goal by itself. True by default.'),
});

const userCall = v.strictObject({
  at_turn: described(count, 'The turn before whose message the user makes the call.'),
  call: described(text, 'One of user_tools.'),
  args: optional(data, 'Its arguments.'),
});

export const visitSchema = v.strictObject({
  after: described(durationText, 'How long after the start of the visit before, such as 1 day.'),
  opening_utterance: optional(text, "The user's first message in this visit, word for word."),
  intent: optional(text, 'What the user comes back for, in words. By default, its goal or its opening.'),
  goal: optional(
    v.pipe(data, v.minEntries(1, 'The goal is empty. Leave it out, or say what the user wants.')),
    'A structured goal, judged from this visit on. Without one, the visit counts towards the goal before it.',
  ),
  customer: optional(text, 'The persona of another customer, who makes this visit and knows only its facts.'),
  facts: optional(facts, 'What the user knows by now, besides its earlier facts.'),
  context: optional(data, "Keys that replace those of the scenario's context in this visit."),
  max_turns: optional(count, "The most messages in this visit. By default, the scenario's limit."),
  interruptions: optional(v.array(interruption), 'Fixed lines, at turns that count from the start of this visit.'),
  user_calls: optional(v.array(userCall), 'Fixed calls, at turns that count from the start of this visit.'),
});

/** The decisions of a simulated user that a pinned line can keep. */
const PINNED_ACTS = [
  'pursue',
  'inform',
  'cannot_tell',
  'choose',
  'accept',
  'correct',
  'decline',
  'wait',
  'leave',
] as const;

export const pinnedLineSchema = v.strictObject({
  after: optional(text, "The agent's answer that the line replied to. Only the first line may have none."),
  say: optional(text, 'What the user said, word for word.'),
  act: optional(v.picklist(PINNED_ACTS), 'What a simulated user meant by it.'),
  leave: optional(v.boolean(), 'The user left here.'),
});

const id = described(text, 'A name that is unique in the suite.');

const user = {
  persona: described(text, 'Who the user is and how they write.'),
  goal: described(goal, 'What the user wants: prose, or tool names with the values that a successful call must hold.'),
  facts: optional(facts, 'What only the user knows.'),
  opening_utterance: optional(text, "The user's first message, word for word."),
  max_turns: optional(count, "The most messages that the user sends. It overrides the project's."),
};

const shared = {
  intent: optional(text, 'What the user wants, in words. The user is told this in place of a structured goal.'),
  earlier_goal: optional(
    v.strictObject({ goal, until_turn: v.pipe(v.number(), v.integer(), v.minValue(2)) }),
    'A change of mind: what the user wants before until_turn.',
  ),
  context: optional(data, 'What only the agent, tools and hooks see.'),
  expect: optional(textList, 'Statements about the conversation that only the judge sees.'),
  instructions: optional(text, 'Directions for the model-played user. They outrank the built-in ones.'),
  style_examples: optional(textList, 'Messages in the voice that the model-played user should take.'),
  constraints: optional(v.array(constraintSchema), 'Lines that the user says at fixed turns, and checks on the agent.'),
  interruptions: optional(v.array(interruption), 'Asides that the user makes at fixed turns.'),
  pinned: optional(v.array(pinnedLineSchema), 'Recorded lines, one a turn, said until the agent answers otherwise.'),
  rules: optional(v.array(userRuleSchema), 'How the rule-played user reacts.'),
  user_tools: optional(textList, "Those of the project's tools that the user has, and the agent does not."),
  user_calls: optional(v.array(userCall), 'Calls that the user makes at fixed turns.'),
  visits: optional(v.array(visitSchema), 'Later conversations with the same agent, on the same state.'),
  state: optional(data, "Top-level keys that replace those of the fixtures' initial state."),
  faults: optional(v.array(faultSchema), 'Errors, timeouts, empty results and delays to inject into tool calls.'),
  allow: optional(textList, 'Tools whose writes need no place in the goal.'),
  undecided_writes: optional(
    textList,
    'Tools whose writes leave the goal undecided, as it is not settled whether they belong.',
  ),
  hold_open: optional(v.boolean(), 'Go on until the user leaves, and judge at the end.'),
  finish_script: optional(v.boolean(), 'Neither a stall nor the user ends it before the last constraint is said.'),
  patience: optional(count, 'The user leaves after this many answers in a row with no tool call or observation.'),
  seed: optional(v.pipe(v.number(), v.safeInteger()), "Picks the user's style and wordings. 0 by default."),
  now: optional(instantSchema, "The frozen clock, such as 2026-04-01T09:00:00Z. It overrides the project's."),
  tags: optional(textList, 'Labels to filter and group by.'),
  variant: optional(v.strictObject({ of: text, kind: text }), 'Set on a harder variant of another scenario.'),
  origin: optional(
    v.strictObject({ run: text, conversation: text }),
    'Set on a scenario that was drafted from a real conversation.',
  ),
  $schema: optional(v.string(), 'Where editors find this schema.'),
};

export const flatSchema = v.strictObject({ id, ...user, ...shared });

const { persona, opening_utterance, ...sameInBoth } = user;

export const nestedSchema = v.strictObject({
  id,
  input: v.strictObject({
    persona: v.strictObject({ description: persona, opening: opening_utterance, ...sameInBoth }),
  }),
  ...shared,
});

const scenarioSchema = v.union([flatSchema, nestedSchema]);

/** @internal A whole YAML or JSON file, for the build to publish as a JSON Schema. */
export const scenarioFileSchema = described(
  v.union([scenarioSchema, v.array(scenarioSchema)]),
  'One Sparring scenario, or a list of them.',
);

/** A scenario as it is written, in either spelling. */
export type ScenarioInput = v.InferInput<typeof scenarioSchema>;
