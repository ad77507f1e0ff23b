import type { Path } from '../config/place.ts';
import { actionProblems } from './action-problems.ts';
import { describeGoal } from './describe.ts';
import { findFaultProblems } from './faults.ts';
import type { Scenario } from './scenario.ts';

/** Something wrong with a scenario, at a path into it. */
export interface ScenarioProblem {
  path: Path;
  message: string;
}

/** What is wrong between a scenario's fields, each of which is valid alone. */
export function findProblems(scenario: Scenario): ScenarioProblem[] {
  const pastLimit = scenario.max_turns === undefined ? [] : turnsPast(scenario, scenario.max_turns);
  return [
    ...constraintProblems(scenario),
    ...sharedTurns(scenario),
    ...pinnedProblems(scenario),
    ...findFaultProblems(scenario.faults),
    ...pastLimit,
    ...nothingToAsk(scenario),
    ...actionProblems(scenario),
  ];
}

function pinnedProblems({ pinned = [] }: Scenario): ScenarioProblem[] {
  return pinned.flatMap(({ after, say, leave }, index) => {
    const messages = [
      index > 0 && !after && "Add after, the agent's answer that this replies to. Otherwise it could answer anything.",
      !say && !(leave && index > 0) && 'Add say, what the user says.',
      leave && index < pinned.length - 1 && 'The user leaves here, so the lines after it would never be said.',
    ];
    return messages.flatMap((message) => (message ? { path: ['pinned', index], message } : []));
  });
}

/** A goal that only forbids, or only names a checker, leaves the user with no reason to write. */
function nothingToAsk({ goal, intent, opening_utterance }: Scenario): ScenarioProblem[] {
  if (intent || opening_utterance || describeGoal(goal)) return [];
  return [{ path: ['goal'], message: 'This does not tell the user what to ask for. Add an intent, in words.' }];
}

/** The lines, and any change of mind, that a conversation of `maxTurns` would never reach. */
export function turnsPast(scenario: Scenario, maxTurns: number): ScenarioProblem[] {
  const change = scenario.earlier_goal && {
    turn: scenario.earlier_goal.until_turn,
    path: ['earlier_goal', 'until_turn'],
  };
  const last = scenario.pinned?.findLastIndex(({ say }) => say) ?? -1;
  const calls = (scenario.user_calls ?? []).map(({ at_turn }, at) => ({ turn: at_turn, path: ['user_calls', at] }));
  return [...scriptedTurns(scenario), ...calls, ...(change ? [change] : []), { turn: last + 1, path: ['pinned', last] }]
    .filter(({ turn }) => turn > maxTurns)
    .map(({ turn, path }) => ({
      path,
      message: `Turn ${turn} is past max_turns, which is ${maxTurns}. Choose an earlier turn or raise max_turns.`,
    }));
}

function constraintProblems({ constraints }: Scenario): ScenarioProblem[] {
  const problems: ScenarioProblem[] = [];
  const ids = new Set<string>();
  for (const [index, { id, state_at_turn, utterance, checker }] of constraints.entries()) {
    const flag = (message: string, ...keys: string[]): number =>
      problems.push({ path: ['constraints', index, ...keys], message });
    if (utterance !== undefined && state_at_turn === undefined) {
      flag('Add state_at_turn, the turn at which the user says this.', 'utterance');
    } else if (utterance === undefined && state_at_turn !== undefined) {
      flag('Add utterance, what the user says at this turn.', 'state_at_turn');
    } else if (utterance === undefined && checker === undefined) {
      flag('This constraint does nothing. Give it a checker, or an utterance with state_at_turn.');
    } else if (ids.has(id)) {
      flag(`Another constraint has the id "${id}". Give each an id of its own.`, 'id');
    }
    ids.add(id);
  }
  return problems;
}

function sharedTurns(scenario: Scenario): ScenarioProblem[] {
  const problems: ScenarioProblem[] = [];
  const owners = new Map<number, Path>();
  for (const { turn, path } of scriptedTurns(scenario)) {
    const owner = owners.get(turn);
    if (!owner) owners.set(turn, path);
    else {
      const name = owner.length === 1 ? 'the opening' : `${owner[0]}[${owner[1]}]`;
      problems.push({ path, message: `Turn ${turn} already has a line, from ${name}. Move one to another turn.` });
    }
  }
  return problems;
}

/** Each scripted turn, with the path of the field that sets it. */
export function scriptedTurns({
  opening_utterance,
  constraints,
  interruptions,
}: Scenario): { turn: number; path: Path }[] {
  const turns: { turn: number; path: Path }[] = opening_utterance ? [{ turn: 1, path: ['opening_utterance'] }] : [];
  for (const [index, { state_at_turn: turn }] of constraints.entries()) {
    if (turn !== undefined) turns.push({ turn, path: ['constraints', index, 'state_at_turn'] });
  }
  for (const [index, { at_turn: turn }] of interruptions.entries()) {
    turns.push({ turn, path: ['interruptions', index, 'at_turn'] });
  }
  return turns;
}
