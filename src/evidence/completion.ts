import type { Interval } from '../stats/interval.ts';
import { clusteredInterval, type Tally } from '../stats/rate.ts';
import { passedOf, type Result } from '../store/result.ts';

/** A count with its 95% interval, which allows for replicates being alike. */
export interface Rate extends Tally {
  interval: Interval;
}

/** One tally per scenario. `outcomeOf` gives null for a conversation that does not count. */
export function talliesOf(
  results: Iterable<Result>,
  outcomeOf: (result: Result) => boolean | null = passedOf,
): Map<string, Tally> {
  const tallies = new Map<string, Tally>();
  for (const result of results) {
    const outcome = outcomeOf(result);
    if (outcome === null) continue;
    const { passed, of } = tallies.get(result.scenario) ?? { passed: 0, of: 0 };
    tallies.set(result.scenario, { passed: passed + Number(outcome), of: of + 1 });
  }
  return tallies;
}

export function rateOf(perScenario: Iterable<Tally>): Rate {
  const tallies = [...perScenario];
  const total = (key: keyof Tally): number => tallies.reduce((sum, tally) => sum + tally[key], 0);
  return { passed: total('passed'), of: total('of'), interval: clusteredInterval(tallies) };
}
