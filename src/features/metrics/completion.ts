import { sum } from '../../stats/descriptive.ts';
import type { Interval } from '../../stats/interval.ts';
import { addTallies, clusteredInterval, type Tally } from '../../stats/rate.ts';
import { passedOf, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { readTasks } from './tasks.ts';

/** A count with its 95% interval, which allows for replicates being alike. */
export interface Rate extends Tally {
  interval: Interval;
}

/** One tally per scenario. `outcomeOf` gives null for a conversation that does not count. */
export function tallyByScenario(
  results: Iterable<Result>,
  outcomeOf: (result: Result) => boolean | null = passedOf,
): Map<string, Tally> {
  const tallies = new Map<string, Tally>();
  for (const result of results) {
    const outcome = outcomeOf(result);
    if (outcome === null) continue;
    tallies.set(result.scenario, addTallies({ passed: Number(outcome), of: 1 }, tallies.get(result.scenario)));
  }
  return tallies;
}

/** Whether a scenario both passed and failed within one run. */
export function isFlaky({ passed, of }: Tally): boolean {
  return passed > 0 && passed < of;
}

/** A scenario and its variants share one task, so in an interval they count as one scenario, as replicates do. */
export function poolByTask(run: StoredRun, tallies: Iterable<[string, Tally]>): Map<string, Tally> {
  const taskOf = readTasks(run);
  const pooled = new Map<string, Tally>();
  for (const [id, tally] of tallies) {
    const task = taskOf(id);
    pooled.set(task, addTallies(tally, pooled.get(task)));
  }
  return pooled;
}

/** The rate of a run, or of the scenarios whose tallies are given. */
export function computeCompletion(
  run: StoredRun,
  tallies: Iterable<[string, Tally]> = tallyByScenario(run.results()),
): Rate {
  return computeRate(poolByTask(run, tallies).values());
}

export function computeRate(perScenario: Iterable<Tally>): Rate {
  const tallies = [...perScenario];
  const total = (key: keyof Tally): number => sum(tallies, (tally) => tally[key]);
  return { passed: total('passed'), of: total('of'), interval: clusteredInterval(tallies) };
}
