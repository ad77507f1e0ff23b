import { isCritical } from '../../check/score.ts';
import { scenarioDigest, scenarioIdentity } from '../../scenario/canonical.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import type { Result } from '../../store/result.ts';
import { digest } from '../../util/digest.ts';
import type { Side, SideScenario } from './side.ts';
import { leavesOut } from './side.ts';

type Scenarios = Side['scenarios'];

/** Undefined for a baseline that does not store it. */
export function resolveIdentity({ identity, scenario }: SideScenario): string | undefined {
  return identity ?? (scenario && scenarioIdentity(scenario));
}

/** Whether the scenario's script or checks have changed. */
export function isEdited(before: SideScenario, after: SideScenario): boolean {
  if (before.digest === after.digest) return false;
  return !hasSameContent(before, after) || hasOtherRubrics(before.results, after.results);
}

function hasSameContent(before: SideScenario, after: SideScenario): boolean {
  const identity = resolveIdentity(before);
  if (identity !== undefined) return identity === resolveIdentity(after);
  return after.scenario !== undefined && before.digest === scenarioDigest({ ...after.scenario, tags: [] });
}

/** Tags choose the rubrics that apply, which only the verdicts show. */
function hasOtherRubrics(before: readonly Result[], after: readonly Result[]): boolean {
  const gained = droppedChecks(after, before);
  const isJudged = ({ verdict }: Result): boolean =>
    Boolean(verdict?.checks.some(({ id, judged }) => judged && gained.includes(id)));
  return droppedChecks(before, after).length > 0 || (gained.length > 0 && after.some(isJudged));
}

/** Only a conversation that passed is sure to have a result for every check. */
export function droppedChecks(before: readonly Result[], after: readonly Result[]): string[] {
  const kept = after.find(({ verdict }) => verdict?.passed)?.verdict?.checks;
  if (!kept) return [];
  const earlier = new Set(before.flatMap(({ verdict }) => verdict?.checks.map(({ id }) => id) ?? []));
  return [...earlier].filter((id) => !kept.some((check) => check.id === id));
}

/** The base's scenarios, under the candidate's id wherever one is gone and the same content has appeared. */
export function followRenames(base: Scenarios, side: Pick<Side, 'scenarios' | 'isFiltered' | 'selection'>): Scenarios {
  const candidate = side.scenarios;
  const gone = new Map<string, [id: string, SideScenario][]>();
  for (const entry of [...base].reverse()) {
    const identity = candidate.has(entry[0]) || leavesOut(side, ...entry) ? undefined : resolveIdentity(entry[1]);
    if (identity !== undefined && !gone.get(identity)?.push(entry)) gone.set(identity, [entry]);
  }
  if (gone.size === 0) return base;
  const followed = new Map(base);
  for (const [id, added] of candidate) {
    const [formerId, scenario] = (base.has(id) ? undefined : gone.get(resolveIdentity(added) ?? '')?.pop()) ?? [];
    if (formerId === undefined || !scenario) continue;
    followed.delete(formerId);
    followed.set(id, { ...scenario, formerId });
  }
  return followed;
}

/** What a scenario requires that an edit could weaken while it goes on passing. */
export interface Requirements {
  /** The digest of each of its own critical checks, by id. */
  critical?: Record<string, string>;
  /** The parts of a structured goal. A tool that must not be called is `no NAME`. */
  goal?: string[];
}

export function listRequirements({ constraints, goal }: Scenario): Requirements {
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
    side?.scenario ? listRequirements(side.scenario) : side?.requires,
  );
  if (!earlier || !later) return [];
  const checks = Object.entries(earlier.critical ?? {}).filter(([id, found]) => later.critical?.[id] !== found);
  const parts = earlier.goal?.filter((part) => !later.goal?.includes(part)) ?? [];
  return [...checks.map(([id]) => id), ...parts.map((part) => `the goal's ${part}`)];
}
