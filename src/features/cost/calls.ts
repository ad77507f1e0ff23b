import { buildCriteria } from '../../judge/criteria.ts';
import type { Role } from '../../record/usage.ts';
import type { RunPlan } from '../../run/plan.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { lastConstraintTurn, scriptOf } from '../../scenario/script.ts';

/** For each role, the turns at which it is called; the judge's one call comes at the last. */
export type CallTurns = Record<Role, number[]>;

export function maxTurnsOf(scenario: Scenario, { simulator }: RunPlan): number {
  return scenario.max_turns ?? simulator.maxTurns;
}

/** The calls of a conversation of this length, if nothing is replayed and nothing has to be asked twice. */
export function callTurns(scenario: Scenario, { run, project }: RunPlan, length: number): CallTurns {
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
