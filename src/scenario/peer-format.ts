import { relative } from 'node:path';
import type { Problem } from '../util/errors.ts';
import { isObject } from '../util/json.ts';
import { shellWord } from '../util/text.ts';

/** Other tools' test files, which `scenarios import` converts. */
export const PEER_FORMATS = {
  promptfoo: 'promptfoo tests',
  deepeval: 'DeepEval goldens',
  'tau-bench': 'tau-bench tasks',
  tau2: 'tau2-bench tasks',
  adk: 'Google ADK eval cases',
};

export type PeerFormat = keyof typeof PEER_FORMATS;

/** The columns that tell DeepEval's CSV from a table of scenarios. */
export const GOLDEN_COLUMNS = ['scenario', ['expected_outcome', 'user_description']];

/** Whose file this is, from its whole value or one item of its list. */
export function peerFormatOf(value: unknown): PeerFormat | undefined {
  // A scenario with a stray field should be told of that field.
  if (!isObject(value) || 'goal' in value || isObject(value.input)) return undefined;
  const has = (...keys: string[]): boolean => keys.some((key) => key in value);
  const first = (key: string): unknown => [value[key]].flat()[0];
  if (has('user_scenario') || peerFormatOf(first('tasks')) === 'tau2') return 'tau2';
  if ((has('instruction') && has('actions')) || (has('task_id') && has('traj'))) return 'tau-bench';
  const isFormerAdk = [value, first('data')].some((turn) => isObject(turn) && isAdkTurn(turn));
  if (has('eval_cases', 'evalCases') || isFormerAdk || isAdkPlan(first('scenarios'))) return 'adk';
  if (has('vars', 'assert', 'defaultTest') || (has('tests', 'scenarios') && has('prompts', 'providers', 'targets')))
    return 'promptfoo';
  if ([value, first('tests')].some((test) => isObject(test) && namesSimulatedUser(test.provider))) return 'promptfoo';
  const isGolden = !has('id') || has('expected_outcome', 'expectedOutcome', 'user_description', 'userDescription');
  return typeof value.scenario === 'string' && isGolden ? 'deepeval' : undefined;
}

/** The one problem of such a file, in place of one for each of its fields. */
export function importAdvice(format: PeerFormat, { path, name }: { path: string; name: string }): Problem {
  const command = `sparring scenarios import ${shellWord(relative(process.cwd(), path).replaceAll('\\', '/'))}`;
  return {
    file: name,
    message: `This holds ${PEER_FORMATS[format]}, not scenarios. Keep it out of scenarios, and convert it with: ${command}`,
  };
}

export function namesSimulatedUser(provider: unknown): boolean {
  return (isObject(provider) ? provider.id : provider) === 'promptfoo:simulated-user';
}

function isAdkTurn(turn: object): boolean {
  return 'query' in turn && ('reference' in turn || 'expected_tool_use' in turn);
}

function isAdkPlan(plan: unknown): boolean {
  return isObject(plan) && ('conversation_plan' in plan || 'conversationPlan' in plan);
}
