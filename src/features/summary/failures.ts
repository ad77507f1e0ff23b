import { passedOf, type Result } from '../../store/result.ts';
import { compareText } from '../../util/text.ts';
import { type Cause, type Endings, listReasons } from '../metrics/index.ts';

/** The failures that share a cause. A conversation with several causes is in several groups. */
export interface FailureGroup extends Pick<Cause, 'cause' | 'name'> {
  count: number;
  scenarios: string[];
  endings: Endings;
  /** The shortest one, which is the quickest to read. */
  example: Pick<Result, 'scenario' | 'replicate' | 'turns'> & { reason?: string; turn?: number };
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

/** Each cause once, with its first reason. */
function findCauses(result: Result): (Cause & { turn?: number })[] {
  const causes = listReasons(result).flatMap(({ group, turn }) => (group ? { ...group, turn } : []));
  return causes.filter(
    (one, index) => causes.findIndex(({ cause, name }) => cause === one.cause && name === one.name) === index,
  );
}
