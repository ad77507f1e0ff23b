import { isCutShort } from '../../record/ending.ts';
import { passedOf, type Result } from '../../store/result.ts';
import { compareText } from '../../util/text.ts';
import type { Endings } from '../metrics/index.ts';

interface Cause {
  /** A missing part of the goal, a broken check, or the way in which the conversation ended. */
  cause: 'goal' | 'check' | 'ending';
  name: string;
  reason?: string;
  /** Where a check was first broken. */
  turn?: number;
}

/** The failures that share a cause. A conversation with several causes is in several groups. */
export interface FailureGroup extends Pick<Cause, 'cause' | 'name'> {
  count: number;
  scenarios: string[];
  endings: Endings;
  /** The shortest one, which is the quickest to read. */
  example: Pick<Result, 'scenario' | 'replicate' | 'turns'> & Pick<Cause, 'reason' | 'turn'>;
}

/** The largest first. */
export function groupFailures(results: readonly Result[]): FailureGroup[] {
  const groups = new Map<string, FailureGroup>();
  for (const result of results) {
    if (passedOf(result) !== false) continue;
    const { scenario, replicate, turns, ending } = result;
    for (const { cause, name, reason, turn } of findCauses(result)) {
      const example = { scenario, replicate, turns, reason, turn };
      const group = groups.get(`${cause} ${name}`) ?? { cause, name, count: 0, scenarios: [], endings: {}, example };
      groups.set(`${cause} ${name}`, group);
      group.count++;
      group.endings[ending] = (group.endings[ending] ?? 0) + 1;
      // A scenario's replicates are neighbours.
      if (group.scenarios.at(-1) !== scenario) group.scenarios.push(scenario);
      if (turns < group.example.turns) group.example = example;
    }
  }
  return [...groups.values()].sort((a, b) => b.count - a.count || compareText(a.name, b.name));
}

function findCauses({ verdict, ending, error }: Result): Cause[] {
  const broken = (verdict?.checks ?? [])
    .filter(({ outcome }) => outcome === 'fail')
    .map(({ id, reason, turn }): Cause => ({ cause: 'check', name: id, reason, turn }));
  // The goal of a conversation that was cut short is missing only for that reason.
  if (isCutShort(ending)) return [{ cause: 'ending', name: ending, reason: error }, ...broken];
  if (verdict?.goal.outcome !== 'fail') return broken;
  const { basis, missing = [] } = verdict.goal;
  // A prose goal has no parts, so only the ending tells its failures apart.
  if (basis !== 'code') return [{ cause: 'ending', name: ending, reason: missing[0]?.reason }, ...broken];
  const parts = missing.filter(({ part }, index) => missing.findIndex((other) => other.part === part) === index);
  return [...parts.map(({ part, reason }): Cause => ({ cause: 'goal', name: part, reason })), ...broken];
}
