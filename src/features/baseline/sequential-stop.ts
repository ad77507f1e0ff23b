import { meanDifference } from '../../stats/differences.ts';
import { ALPHA } from '../../stats/interval.ts';
import { type SequentialTest, sequentialTest } from '../../stats/sequential.ts';
import type { Result } from '../../store/result.ts';
import {
  countOutcomes,
  type Direction,
  floorOn,
  resolvedAgainst,
  resultsOf,
  type Side,
  shows,
} from '../compare/index.ts';
import type { NoiseFloor } from '../noise/index.ts';

/** About how many more scenarios must flip one way than the other before the e-value settles. */
const FLIPS_TO_SETTLE = 10;
/** Added to the flips seen, so that a quiet start is not yet taken for an unchanged agent. */
const FLIPS_IN_DOUBT = 2;

/** Follows a run's results, in whatever order they arrive, and tests the finished prefix of its tasks. */
export class SequentialStop {
  verdict: Direction | undefined;
  #finished = 0;
  #conversations = 0;
  #netFlips = 0;
  readonly #tests: Map<Direction, SequentialTest>;
  readonly #waiting = new Map<string, Result[]>();
  readonly #base: Side;
  readonly #order: readonly string[][];
  readonly #replicates: number;
  readonly #floors: readonly NoiseFloor[];

  /** `order` holds the scenarios that pair, by task and as they were drawn. Only `directions` can be settled. */
  constructor(
    base: Side,
    order: readonly string[][],
    replicates: number,
    floors: readonly NoiseFloor[],
    directions: readonly Direction[],
  ) {
    this.#tests = new Map(directions.map((direction) => [direction, sequentialTest(ALPHA)]));
    this.#base = base;
    this.#order = order;
    this.#replicates = replicates;
    this.#floors = floors;
  }

  /** A rough guess at the conversations that a verdict takes in all, at the rate of flips so far. */
  get expectedConversations(): number {
    return (FLIPS_TO_SETTLE * this.#conversations) / (Math.abs(this.#netFlips) + FLIPS_IN_DOUBT);
  }

  add(result: Result): void {
    const results = this.#waiting.get(result.scenario) ?? [];
    results.push(result);
    this.#waiting.set(result.scenario, results);
    while (!this.verdict) {
      const task = this.#order[this.#finished];
      if (!task?.every((scenario) => (this.#waiting.get(scenario)?.length ?? 0) >= this.#replicates)) return;
      this.#finished++;
      this.#conversations += task.length * this.#replicates;
      this.#observe(task);
    }
  }

  #observe(task: readonly string[]): void {
    const pairs = task.map((scenario) => ({
      base: countOutcomes(resultsOf(this.#base, scenario), this.#base.replicates),
      candidate: countOutcomes(this.#waiting.get(scenario) ?? [], this.#replicates),
    }));
    for (const scenario of task) this.#waiting.delete(scenario);
    const scored = pairs.filter(({ base, candidate }) => base.of > 0 && candidate.of > 0);
    if (scored.length > 0) this.#netFlips += meanDifference(scored);
    for (const [direction, test] of this.#tests) {
      if (!test.add(meanDifference(pairs.map((both) => resolvedAgainst(direction, both))))) continue;
      // A test takes nothing more once it is settled. If that gives no verdict, the run goes on to its end.
      this.#tests.delete(direction);
      const prefix = this.#order.slice(0, this.#finished).flat();
      const floors = [false, true].map((missed) => floorOn(this.#floors, prefix, missed));
      const result = test.result();
      if (floors.every((floor) => shows(direction, result, floor))) this.verdict = direction;
    }
  }
}
