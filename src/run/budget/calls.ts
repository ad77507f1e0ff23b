import { buildCriteria } from '../../judge/criteria.ts';
import type { Role } from '../../record/usage.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { lastConstraintTurn, scriptOf } from '../../scenario/script.ts';
import type { ResolvedRun } from '../resolve.ts';

/** For each role, the turns at which it is called; the judge's one call comes at the last. */
export type CallTurns = Record<Role, number[]>;

/** The calls of a conversation of this length, by default its turn limit, if nothing is replayed and nothing has to be asked twice. */
export function callTurns(
  scenario: Scenario,
  { run, project, simulator }: ResolvedRun,
  maxLength = Infinity,
): CallTurns {
  const length = Math.min(maxLength, scenario.max_turns ?? simulator.maxTurns);
  const turns = Array.from({ length }, (_, index) => index + 1);
  if (run.cassette_mode === 'replay') return { agent: turns, user: [], goal_check: [], judge: [] };
  const script = scriptOf(scenario);

  const firstCheck = scenario.hold_open ? length : Math.min(length, lastConstraintTurn(scenario));
  return {
    agent: turns,
    user: run.simulated_user?.model === undefined ? [] : turns.filter((turn) => !script.has(turn)),
    goal_check: typeof scenario.goal === 'string' ? turns.filter((turn) => turn >= firstCheck) : [],
    judge: buildCriteria(scenario, project.settings.rubrics ?? []).length > 0 ? [length] : [],
  };
}
