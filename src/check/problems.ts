import * as v from 'valibot';
import type { Path } from '../config/place.ts';
import type { ScenarioProblem } from '../scenario/problems.ts';
import type { CheckerSpec, Scenario } from '../scenario/scenario.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { suggest } from '../util/suggest.ts';
import type { Checker } from './checker.ts';
import { BUILT_IN_CHECKERS, findBuiltIn, isSpec, splitSpec, unknownChecker } from './checkers/catalogue.ts';
import { faultProblems } from './faults.ts';
import { valuesAt } from './fields.ts';
import { OTHER_WRITES } from './goal/unasked-writes.ts';
import type { CheckConfig } from './input.ts';
import { own } from './match.ts';
import { fitsName, likelyMeant } from './names.ts';
import { type PlacedUse, toolsNamed, toolsOfChecker } from './tools-named.ts';
import { userToolProblems } from './user-tool-problems.ts';
import { fieldProblems } from './value-problems.ts';

export interface ProjectFeatures {
  checkers: Record<string, Checker>;
  /** The tools that the project declares. Undefined when it has no tools module. */
  tools: string[] | undefined;
  /** Those, and the ones under `agent_tools`. */
  known?: CheckConfig['tools'];
  /** The project has `agent_tools`, so no other tool exists. */
  knowsAllTools?: boolean;
  /** The agent's tool calls can reach the record. */
  seesTools: boolean;
  /** The project has an `observe` hook. */
  observes: boolean;
  /** The project has a `setup` hook, which may add facts and context. */
  setsUp?: boolean;
}

const TOOLS_UNSEEN =
  "this agent's tool calls cannot be seen. If the responses of an http or websocket agent list them, set tool_calls: true there. Otherwise use model_proxy or traces, serve it tools over MCP, or check a state that an observe hook saves.";

/** What would keep a scenario's goal or checks from being decided. */
export function scenarioProblems(scenario: Scenario, features: ProjectFeatures): ScenarioProblem[] {
  const { goal, constraints } = scenario;
  return [
    ...(typeof goal === 'string'
      ? []
      : goalProblems(goal, { ...features, seesTools: features.seesTools || Boolean(scenario.user_tools) })),
    ...constraints.flatMap(({ checker }, index) =>
      checker === undefined ? [] : checkerProblems(checker, ['constraints', index, 'checker'], features),
    ),
    ...toolsNamed(scenario, features.checkers).flatMap((use) => nameProblems(use, features)),
    ...allowProblems(scenario.allow, features),
    ...allowProblems(scenario.undecided_writes, features, 'undecided_writes'),
    ...userToolProblems(scenario, features),
    ...visitGoalProblems(scenario, features),
    ...constraints.flatMap(({ checker }, index) => {
      const builtIn = findBuiltIn(checker, features.checkers);
      const message = builtIn?.checker.whyNotApplicable?.(builtIn.settings, scenario);
      return message ? { path: ['constraints', index, 'checker'], message } : [];
    }),
    ...faultProblems(scenario, features.known),
    ...(features.setsUp ? [] : constraints).flatMap(({ checker }, index) =>
      unfilledPlaceholders(checker, [scenario], features.checkers).map((name) => ({
        path: ['constraints', index, 'checker'],
        message: `This scenario has no ${name}, so the check could never fail on it.`,
      })),
    ),
  ];
}

function visitGoalProblems(scenario: Scenario, features: ProjectFeatures): ScenarioProblem[] {
  if (!scenario.visits) return [];
  const hasContext = features.setsUp || Object.keys(scenario.context).length > 0;
  return scenario.visits.flatMap(({ goal, customer, context }, index) => {
    const alone = goal && { ...scenario, goal, constraints: [], allow: [], undecided_writes: [], visits: undefined };
    const problems = alone ? scenarioProblems(alone, features).filter(({ path }) => path[0] === 'goal') : [];
    if (customer && !context && hasContext) {
      const message =
        "The agent would be told the first customer's context. Give this one's under context, or {} for the same.";
      problems.push({ path: ['customer'], message });
    }
    return problems.map(({ path, message }) => ({ path: ['visits', index, ...path], message }));
  });
}

/** The same for one check outside any scenario. */
export function checkProblems(spec: CheckerSpec, path: Path, features: ProjectFeatures): ScenarioProblem[] {
  const named = toolsOfChecker(spec, features.checkers).flatMap((use) => nameProblems({ ...use, path }, features));
  return [...checkerProblems(spec, path, features), ...named];
}

/** The placeholders of a check that none of these scenarios can fill, so that it could never fail. */
export function unfilledPlaceholders(
  spec: unknown,
  scenarios: readonly Scenario[],
  checkers: CheckConfig['checkers'] = {},
): string[] {
  const builtIn = findBuiltIn(spec, checkers);
  const paths = builtIn?.checker.scenarioPaths?.(builtIn.settings) ?? [];
  return paths.filter((path) => scenarios.every((scenario) => valuesAt(scenario, path).length === 0));
}

export function allowProblems(
  allow: readonly string[] = [],
  features: ProjectFeatures,
  key = 'allow',
): ScenarioProblem[] {
  return allow.flatMap((tool) => nameProblems({ tool, arguments: [], path: [key] }, { ...features, seesTools: true }));
}

/** A name that cannot exist would fail every agent, or guard against nothing. */
function nameProblems({ path, tool, arguments: fields }: PlacedUse, features: ProjectFeatures): ScenarioProblem[] {
  const { seesTools, known = {}, knowsAllTools } = features;
  if (!seesTools) return [{ path, message: `This needs the calls of ${tool}, but ${TOOLS_UNSEEN}` }];
  const names = Object.keys(known);
  if (tool !== '*' && !names.some((name) => fitsName(tool, name)) && (knowsAllTools || likelyMeant(tool, names))) {
    const advice = "If it is one of the agent's own, list it under agent_tools in the project file.";
    return [{ path, message: `There is no tool "${tool}". ${suggest(tool, names)} ${advice}` }];
  }
  // Any other name may be a field of the result.
  const parameters = own(known, tool)?.parameters ?? [];
  return fields
    .filter((field) => likelyMeant(field, parameters))
    .map((field) => ({ path, message: `${tool} has no argument "${field}". ${suggest(field, parameters)}` }));
}

function goalProblems(goal: JsonObject, features: ProjectFeatures): ScenarioProblem[] {
  if (Object.keys(goal).length === 0) {
    return [{ path: ['goal'], message: 'The goal is empty. Name a tool, a state or a checker, or write a sentence.' }];
  }
  return Object.entries(goal).flatMap(([key, wanted]) => {
    const path = ['goal', key];
    if (key === 'checker') return checkerProblems(wanted, path, features);
    if (key === 'state') return stateProblems(wanted, path, features);
    if (key.includes('*')) {
      const isNoOtherWrite = key === OTHER_WRITES && Array.isArray(wanted) && wanted.length === 0;
      return isNoOtherWrite ? [] : [{ path, message: 'In a goal, * stands only in "*": [], for no other write.' }];
    }
    if (!Array.isArray(wanted)) return wanted === null || wanted === true ? [] : callProblems(wanted, path);
    return wanted.flatMap((item, index) => callProblems(item, [...path, index]));
  });
}

function callProblems(wanted: Json, path: Path): ScenarioProblem[] {
  if (isObject(wanted)) return fieldProblems(wanted, path);
  const message = `Give the values that a call of ${path[1]} must contain, like { to: OSL }; {} for any call; or [] for none.`;
  return [{ path, message }];
}

function stateProblems(wanted: Json, path: Path, { tools, seesTools, observes }: ProjectFeatures): ScenarioProblem[] {
  if (!isObject(wanted) || Object.keys(wanted).length === 0) {
    return [{ path, message: 'Give the values that the final state must contain, like { order: { status: paid } }.' }];
  }
  if (observes || (seesTools && tools !== undefined)) return fieldProblems(wanted, path);
  return [{ path, message: 'Nothing here changes a state. Give the agent fixture tools, or add an observe hook.' }];
}

function checkerProblems(spec: Json, path: Path, { checkers }: ProjectFeatures): ScenarioProblem[] {
  if (!isSpec(spec)) return [{ path, message: 'Give the name of a checker, or { name, ...its settings }.' }];
  const { name, settings } = splitSpec(spec);
  if (own(checkers, name)) return [];
  const schema = own(BUILT_IN_CHECKERS, name)?.settings;
  if (!schema) return [{ path, message: unknownChecker(name, checkers) }];
  const known = Object.keys(schema.entries);
  const unknown = Object.keys(settings).filter((key) => !known.includes(key));
  return [
    ...unknown.map((key) => ({ path: [...path, key], message: `Unknown setting. ${suggest(key, known)}` })),
    ...(v.safeParse(schema, settings).issues ?? []).map((issue) => ({
      path: [...path, ...(issue.path ?? []).map(({ key }) => (typeof key === 'number' ? key : String(key)))],
      message: issue.path?.at(-1)?.origin === 'key' ? 'This setting is required.' : issue.message,
    })),
  ];
}
