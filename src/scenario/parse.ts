import type * as v from 'valibot';
import { type Document, problemAt } from '../config/document.ts';
import { foldName, type Path } from '../config/place.ts';
import { examine } from '../config/validate.ts';
import type { Problem } from '../util/errors.ts';
import { isObject } from '../util/json.ts';
import { findProblems, type ScenarioProblem } from './problems.ts';
import type { Constraint, FlatScenario, Scenario } from './scenario.ts';
import { flatSchema, nestedSchema } from './schema.ts';

export type Inspect = (scenario: Scenario) => readonly ScenarioProblem[];

/** The fields that the second spelling keeps under `input.persona`, and their names there. */
const NESTED_NAMES: Record<string, string> = {
  persona: 'description',
  goal: 'goal',
  facts: 'facts',
  opening_utterance: 'opening',
  max_turns: 'max_turns',
};

/** One written scenario. It is returned despite its problems if enough of it could be read. */
export function parseScenario(document: Document, inspect?: Inspect): { scenario?: Scenario; problems: Problem[] } {
  const isNested = isObject(document.value) && Object.keys(document.value).some(isInputKey);
  const { output, problems } = examine(isNested ? nestedSchema : flatSchema, document);
  if (!output) return { problems };
  const scenario = withDefaults('input' in output ? flatten(output) : output);
  for (const { path, message } of [...findProblems(scenario), ...(inspect?.(scenario) ?? [])]) {
    problems.push(problemAt(document, isNested ? nestedPath(path) : path, message));
  }
  return { scenario, problems };
}

function isInputKey(key: string): boolean {
  return /input/i.test(key) && foldName(key) === 'input';
}

function flatten({ input, ...shared }: v.InferOutput<typeof nestedSchema>): FlatScenario {
  const { description, opening, ...rest } = input.persona;
  return Object.assign(shared, rest, { persona: description }, opening ? { opening_utterance: opening } : {});
}

function nestedPath(path: Path): Path {
  const name = NESTED_NAMES[path[0] ?? ''];
  return name ? ['input', 'persona', name, ...path.slice(1)] : path;
}

function withDefaults({
  id,
  persona,
  goal,
  constraints,
  interruptions,
  tags,
  $schema,
  ...rest
}: FlatScenario): Scenario {
  const scenario: Scenario = {
    id,
    persona,
    goal,
    facts: {},
    context: {},
    expect: [],
    style_examples: [],
    constraints: constraints?.map((item) => ({ id: defaultId(item), ...item })) ?? [],
    interruptions: interruptions?.map((item) => ({ ...item, resumes_goal: item.resumes_goal ?? true })) ?? [],
    rules: [],
    hold_open: false,
    seed: 0,
    // A spreadsheet cell lists its tags with commas.
    tags: tags?.flatMap((tag) => tag.split(/\s*,\s*/).filter(Boolean)) ?? [],
  };
  // Unlike a spread, this keeps one object layout, which is several times faster and smaller.
  return Object.assign(scenario, rest);
}

export function defaultId({ checker, state_at_turn }: Omit<Constraint, 'id'>): string {
  if (checker === undefined) return `turn_${state_at_turn}`;
  return typeof checker === 'string' ? checker : checker.name;
}
