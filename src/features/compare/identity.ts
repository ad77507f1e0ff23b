import { scenarioDigest, scenarioIdentity } from '../../scenario/canonical.ts';
import type { Result } from '../../store/result.ts';
import type { Side, SideScenario } from './side.ts';

type Scenarios = Side['scenarios'];

/** Undefined for a baseline that does not store it. */
export function identityOf({ identity, scenario }: SideScenario): string | undefined {
  return identity ?? (scenario && scenarioIdentity(scenario));
}

/** Whether something else is played or checked. */
export function isEdited(before: SideScenario, after: SideScenario): boolean {
  if (before.digest === after.digest) return false;
  return !hasSameContent(before, after) || hasOtherRubrics(before.results, after.results);
}

function hasSameContent(before: SideScenario, after: SideScenario): boolean {
  const identity = identityOf(before);
  if (identity !== undefined) return identity === identityOf(after);
  return after.scenario !== undefined && before.digest === scenarioDigest({ ...after.scenario, tags: [] });
}

/** Tags choose the rubrics that apply, which only the verdicts show. */
function hasOtherRubrics(before: readonly Result[], after: readonly Result[]): boolean {
  const gained = droppedChecks(after, before);
  const isJudged = ({ verdict }: Result): boolean =>
    Boolean(verdict?.checks.some(({ id, judged }) => judged && gained.includes(id)));
  return droppedChecks(before, after).length > 0 || (gained.length > 0 && after.some(isJudged));
}

/** Only a conversation that passed is sure to have been put to every check. */
export function droppedChecks(before: readonly Result[], after: readonly Result[]): string[] {
  const kept = after.find(({ verdict }) => verdict?.passed)?.verdict?.checks;
  if (!kept) return [];
  const earlier = new Set(before.flatMap(({ verdict }) => verdict?.checks.map(({ id }) => id) ?? []));
  return [...earlier].filter((id) => !kept.some((check) => check.id === id));
}

/** The base's scenarios, under the candidate's id wherever one is gone and the same content has appeared. */
export function followRenames(
  base: Scenarios,
  candidate: Scenarios,
  isLeftOut: (id: string, scenario: SideScenario) => boolean,
): Scenarios {
  const gone = new Map<string, [id: string, SideScenario][]>();
  for (const entry of [...base].reverse()) {
    const identity = candidate.has(entry[0]) || isLeftOut(...entry) ? undefined : identityOf(entry[1]);
    if (identity !== undefined && !gone.get(identity)?.push(entry)) gone.set(identity, [entry]);
  }
  if (gone.size === 0) return base;
  const followed = new Map(base);
  for (const [id, added] of candidate) {
    const [formerId, scenario] = (base.has(id) ? undefined : gone.get(identityOf(added) ?? '')?.pop()) ?? [];
    if (formerId === undefined || !scenario) continue;
    followed.delete(formerId);
    followed.set(id, { ...scenario, formerId });
  }
  return followed;
}
