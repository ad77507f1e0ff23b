import { isObject, type Json, type JsonObject } from '../base/json.ts';
import type { CheckerSpec, Scenario } from '../scenario/scenario.ts';
import type { Checker } from './checker.ts';
import { wantsOf } from './goal-parts.ts';
import { own } from './match.ts';
import { READY_MADE } from './ready-made/catalogue.ts';
import type { ScenarioProblem, ToolUse } from './ready-made/ready-made.ts';
import { splitSpec, unknownChecker } from './run-checker.ts';
import { fieldProblems } from './value-problems.ts';

type Path = ScenarioProblem['path'];

export interface Abilities {
  checkers: Record<string, Checker>;
  /** The tools that the project declares. Undefined when it has no tools module. */
  tools: string[] | undefined;
  /** The agent's tool calls can reach the record. */
  seesTools: boolean;
  /** The project has an `observe` hook. */
  observes: boolean;
}

const BLIND =
  "this agent's tool calls cannot be seen. If its responses list them, set system.http.tool_calls: true. Otherwise serve it tools over MCP, or check a state that an observe hook saves.";

/** What would keep a scenario's goal or checks from being decided. */
export function scenarioProblems(scenario: Scenario, abilities: Abilities): ScenarioProblem[] {
  const { goal, constraints } = scenario;
  const unseen = abilities.seesTools ? [] : toolsNamed(scenario, abilities.checkers);
  return [
    ...(typeof goal === 'string' ? [] : goalProblems(goal, abilities)),
    ...constraints.flatMap(({ checker }, index) =>
      checker === undefined ? [] : checkerProblems(checker, ['constraints', index, 'checker'], abilities),
    ),
    ...unseen.map(({ path, tool }) => unseenCalls(path, tool)),
  ];
}

/** The same for one check outside any scenario. */
export function checkProblems(spec: CheckerSpec, path: Path, abilities: Abilities): ScenarioProblem[] {
  const unseen = abilities.seesTools ? [] : toolsOfChecker(spec, abilities.checkers);
  return [...checkerProblems(spec, path, abilities), ...unseen.map(({ tool }) => unseenCalls(path, tool))];
}

/** The tools that the goal and the ready-made checkers name. An "argument" may also be a field of the result. */
export function toolsNamed(scenario: Scenario, checkers: Abilities['checkers']): (ToolUse & { path: Path })[] {
  const { state: _state, checker: goalChecker, ...tools } = typeof scenario.goal === 'string' ? {} : scenario.goal;
  const namedBy = (spec: unknown, path: Path): (ToolUse & { path: Path })[] =>
    toolsOfChecker(spec, checkers).map((use) => ({ ...use, path }));
  return [
    ...Object.entries(tools).map(([tool, wanted]) => ({
      tool,
      arguments: [...new Set(wantsOf(wanted).flatMap(Object.keys))],
      path: ['goal', tool],
    })),
    ...namedBy(goalChecker, ['goal', 'checker']),
    ...scenario.constraints.flatMap(({ checker }, index) => namedBy(checker, ['constraints', index, 'checker'])),
  ];
}

function toolsOfChecker(spec: unknown, checkers: Abilities['checkers']): ToolUse[] {
  if (!isSpec(spec)) return [];
  const { name, settings } = splitSpec(spec);
  return own(checkers, name) ? [] : (own(READY_MADE, name)?.tools(settings) ?? []);
}

function unseenCalls(path: Path, tool: string): ScenarioProblem {
  return { path, message: `This needs the calls of ${tool}, but ${BLIND}` };
}

function goalProblems(goal: JsonObject, abilities: Abilities): ScenarioProblem[] {
  if (Object.keys(goal).length === 0) {
    return [{ path: ['goal'], message: 'The goal is empty. Name a tool, a state or a checker, or write a sentence.' }];
  }
  return Object.entries(goal).flatMap(([key, wanted]) => {
    const path = ['goal', key];
    if (key === 'checker') return checkerProblems(wanted, path, abilities);
    if (key === 'state') return stateProblems(wanted, path, abilities);
    if (!Array.isArray(wanted)) return wanted === null || wanted === true ? [] : callProblems(wanted, path);
    return wanted.flatMap((item, index) => callProblems(item, [...path, index]));
  });
}

function callProblems(wanted: Json, path: Path): ScenarioProblem[] {
  if (isObject(wanted)) return fieldProblems(wanted, path);
  const message = `Give the values that a call of ${path[1]} must contain, like { to: OSL }; {} for any call; or [] for none.`;
  return [{ path, message }];
}

function stateProblems(wanted: Json, path: Path, { tools, seesTools, observes }: Abilities): ScenarioProblem[] {
  if (!isObject(wanted) || Object.keys(wanted).length === 0) {
    return [{ path, message: 'Give the values that the final state must contain, like { order: { status: paid } }.' }];
  }
  if (observes || (seesTools && tools !== undefined)) return fieldProblems(wanted, path);
  return [{ path, message: 'Nothing here changes a state. Give the agent fixture tools, or add an observe hook.' }];
}

function checkerProblems(spec: Json, path: Path, { checkers }: Abilities): ScenarioProblem[] {
  if (!isSpec(spec)) return [{ path, message: 'Give the name of a checker, or { name, ...its settings }.' }];
  const { name, settings } = splitSpec(spec);
  if (own(checkers, name)) return [];
  const readyMade = own(READY_MADE, name);
  if (!readyMade) return [{ path, message: unknownChecker(name, checkers) }];
  return readyMade.problems(settings).map((problem) => ({ ...problem, path: [...path, ...problem.path] }));
}

function isSpec(value: unknown): value is CheckerSpec {
  return typeof value === 'string' || (isObject(value) && typeof value.name === 'string');
}
