import type { ToolFault } from '../scenario/faults.ts';
import type { ScenarioProblem } from '../scenario/problems.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { JsonObject } from '../util/json.ts';
import { findBuiltIn } from './checkers/catalogue.ts';
import type { CheckConfig } from './input.ts';
import type { ToolUse } from './unknown-names.ts';
import { toolsOf, wantsOf } from './wants.ts';

export type PlacedUse = ToolUse & Pick<ScenarioProblem, 'path'>;

/** The tools that the goal, the built-in checkers and the faults name. An "argument" may also be a field of the result. */
export function toolsNamed(scenario: Scenario, checkers: CheckConfig['checkers']): PlacedUse[] {
  const { goal } = scenario;
  const namedBy = (spec: unknown, path: PlacedUse['path']): PlacedUse[] =>
    toolsOfChecker(spec, checkers).map((use) => ({ ...use, path }));
  return [
    ...toolsOf(goal).map(([tool, wanted]) => ({ ...goalUse(tool, wantsOf(wanted)), path: ['goal', tool] })),
    ...namedBy(typeof goal === 'string' ? undefined : goal.checker, ['goal', 'checker']),
    ...scenario.constraints.flatMap(({ checker }, index) => namedBy(checker, ['constraints', index, 'checker'])),
    ...(scenario.faults ?? []).map((fault, index) => ({ ...faultUse(fault), path: ['faults', index] })),
  ];
}

export function faultUse({ tool, with: values, wrong_args }: ToolFault): ToolUse {
  return { tool, arguments: Object.keys({ ...values, ...wrong_args }) };
}

export function goalUse(tool: string, wants: readonly JsonObject[]): ToolUse {
  return { tool, arguments: [...new Set(wants.flatMap(Object.keys))], isForbidden: wants.length === 0 };
}

export function toolsOfChecker(spec: unknown, checkers: CheckConfig['checkers']): ToolUse[] {
  const builtIn = findBuiltIn(spec, checkers);
  return builtIn?.checker.tools?.(builtIn.settings) ?? [];
}
