import { decoded } from '../../../util/exact-json.ts';
import type { JsonObject } from '../../../util/json.ts';
import { asFields, asList } from '../../../wire/fields.ts';
import {
  ANY_ANSWER,
  ANY_USER,
  callsGoal,
  isFilled,
  joined,
  NO_CRITERIA,
  scriptOfHistory,
  snakeFields,
  type Task,
  unreadable,
  wordsOf,
} from '../task.ts';

const UNUSED = ['context', 'additional_metadata', 'custom_column_key_values'];
const ATTACHMENT = /\[DEEPEVAL:(?:IMAGE|PDF):/;

/** A `ConversationalGolden`. In a CSV file, its lists and mappings are JSON text. */
export function readGolden(value: unknown): Task {
  const golden = snakeFields(value);
  const name = wordsOf(golden.name);
  const intent = wordsOf(golden.scenario);
  if (!intent) return unreadable('It has no scenario, so it is not a conversational golden.', name);
  const outcome = wordsOf(golden.expected_outcome);
  const { must, must_not } = snakeFields(decoded(golden.expectations));
  const expect = [
    ...asList(must).flatMap((line) => wordsOf(line) ?? []),
    ...asList(must_not).map((line) => `Does not do this: ${line}`),
  ];
  const task: Task = {
    name,
    gaps: [],
    notes: [
      "DeepEval's metrics are in your test code, and are not imported.",
      ...UNUSED.filter((key) => isFilled(golden[key])).map((key) => `The golden's ${key} is left out.`),
    ],
    comments: [golden.comments, golden.context].flat().flatMap((text) => wordsOf(text) ?? []),
  };
  const calls = asList(decoded(golden.expected_tools)).map((tool) => {
    const { name, input_parameters } = snakeFields(tool);
    return { name: wordsOf(name) ?? '', args: asFields(input_parameters) as JsonObject };
  });
  const turns = decoded(golden.turns);
  if (isFilled(turns) && !Array.isArray(turns)) task.gaps.push('Its turns are not a list of messages.');
  if (isFilled(golden.expected_labels)) task.gaps.push('Its expected_labels need a DeepEval classifier.');
  if (ATTACHMENT.test(JSON.stringify(golden))) task.gaps.push('It has an image or a PDF, and users send only text.');
  const hasCriteria = calls.length > 0 || outcome !== undefined || expect.length > 0;
  if (!hasCriteria) task.gaps.push(NO_CRITERIA);
  if (calls.length > 0) task.notes.push("The expected tools' order, turns and outputs are not checked.");

  const persona = snakeFields(decoded(golden.persona));
  task.scenario = {
    persona:
      joined(
        persona.name && `Name: ${persona.name}`,
        persona.characteristics ?? golden.user_description ?? golden.persona,
      ) ?? ANY_USER,
    facts: asFields(persona.metadata) as JsonObject,
    intent,
    goal: calls.length > 0 ? callsGoal(calls, task.gaps) : (outcome ?? (hasCriteria ? ANY_ANSWER : intent)),
    expect: calls.length > 0 && outcome ? [outcome, ...expect] : expect,
    // Otherwise the goal would end the conversation before the agent could meet the rest.
    hold_open: expect.length > 0 || calls.length > 0,
    ...scriptOfHistory(asList(turns), task),
  };
  return task;
}
