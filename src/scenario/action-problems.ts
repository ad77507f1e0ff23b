import type { Path } from '../config/place.ts';
import { suggest } from '../util/suggest.ts';
import { describeGoal } from './describe.ts';
import type { ScenarioProblem } from './problems.ts';
import type { Scenario, UserRule, Visit } from './scenario.ts';

/** What is wrong with the user's rules, calls and visits. */
export function actionProblems(scenario: Scenario): ScenarioProblem[] {
  const { rules, user_tools = [], user_calls = [], visits = [] } = scenario;
  const problems: ScenarioProblem[] = [];
  const flag = (message: string | false | undefined, ...path: Path): void =>
    void (message && problems.push({ path, message }));
  const unknown = (name?: string): string | false =>
    name !== undefined &&
    !user_tools.includes(name) &&
    `The user has no tool "${name}". Add it to user_tools. ${user_tools.length > 0 ? suggest(name, user_tools) : ''}`.trim();

  for (const [index, rule] of rules.entries()) flag(ruleProblem(rule) || unknown(rule.call), 'rules', index);
  for (const [index, { call }] of user_calls.entries()) flag(unknown(call), 'user_calls', index, 'call');
  for (const [index, visit] of visits.entries()) {
    for (const message of visitProblems(visit, scenario)) flag(message, 'visits', index);
    for (const [at, { call }] of (visit.user_calls ?? []).entries())
      flag(unknown(call), 'visits', index, 'user_calls', at, 'call');
  }
  return problems;
}

export function ruleProblem({ say, call, args }: UserRule): string | undefined {
  if (!say && !call) return 'Add say, what the user answers, or call, one of its user_tools.';
  return args && !call ? 'Add call, the tool that these args are for.' : undefined;
}

function visitProblems(visit: Visit, { goal: first, max_turns: limit }: Scenario): (string | false)[] {
  const { opening_utterance, intent, goal, max_turns = limit ?? Infinity } = visit;
  const lines = [...(opening_utterance ? [1] : []), ...(visit.interruptions ?? []).map(({ at_turn }) => at_turn)];
  const late = [...lines, ...(visit.user_calls ?? []).map(({ at_turn }) => at_turn)].find((turn) => turn > max_turns);
  const shared = lines.find((turn, index) => lines.indexOf(turn) < index);
  return [
    !opening_utterance &&
      !intent &&
      !describeGoal(goal ?? {}) &&
      'Say what the user comes back for, with opening_utterance, intent or goal.',
    goal !== undefined &&
      typeof first === 'string' &&
      "A visit can have its own goal only where the scenario's is structured. Write that as calls or a state, or use expect.",
    late !== undefined &&
      `Turn ${late} is past max_turns, which is ${max_turns}. Turns count from the start of the visit.`,
    shared !== undefined && `Turn ${shared} of this visit has two lines. Move one to another turn.`,
  ];
}
