import { isCritical } from '../../check/score.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { digest } from '../../util/digest.ts';
import type { SideScenario } from './side.ts';

/** What a scenario requires that an edit could weaken while it goes on passing. */
export interface Requirements {
  /** The digest of each of its own critical checks, by id. */
  critical?: Record<string, string>;
  /** The parts of a structured goal. A tool that must not be called is `no NAME`. */
  goal?: string[];
}

export function requirementsOf({ constraints, goal }: Scenario): Requirements {
  const critical = constraints
    .filter(isCritical)
    .map(({ id, checker, state_at_turn = 0 }) => [id, digest([checker ?? null, state_at_turn])]);
  const parts = Object.entries(typeof goal === 'string' ? {} : goal).map(([key, wanted]) =>
    Array.isArray(wanted) && wanted.length === 0 ? `no ${key}` : key,
  );
  return {
    critical: critical.length > 0 ? Object.fromEntries(critical) : undefined,
    goal: parts.length > 0 ? parts.sort() : undefined,
  };
}

/** The critical checks that are no longer as they were, and the parts of the goal that are gone. */
export function changedRequirements(before?: SideScenario, after?: SideScenario): string[] {
  const [earlier, later] = [before, after].map((side) =>
    side?.scenario ? requirementsOf(side.scenario) : side?.requires,
  );
  if (!earlier || !later) return [];
  const checks = Object.entries(earlier.critical ?? {}).filter(([id, found]) => later.critical?.[id] !== found);
  const parts = earlier.goal?.filter((part) => !later.goal?.includes(part)) ?? [];
  return [...checks.map(([id]) => id), ...parts.map((part) => `the goal's ${part}`)];
}
