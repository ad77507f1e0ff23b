import { floorOn } from '../../evidence/comparison/floor.ts';
import { countsOf, resultsOf } from '../../evidence/comparison/pair.ts';
import type { Side } from '../../evidence/comparison/side.ts';
import { ALPHA, type Direction, resolvedAgainst, shows } from '../../evidence/comparison/verdict.ts';
import { differenceOf } from '../../stats/differences.ts';
import { type SequentialTest, sequentialTest } from '../../stats/sequential.ts';
import type { NoiseFloor } from '../../store/noise-floor.ts';
import type { Result } from '../../store/result.ts';

/** About how many more scenarios must flip one way than the other before the e-value settles. */
const FLIPS_TO_SETTLE = 10;
/** Added to the flips seen, so that a quiet start is not yet taken for an unchanged agent. */
const FLIPS_IN_DOUBT = 2;

/** Follows a run's results, in whatever order they arrive, and tests the finished prefix of its scenarios. */
export class Settlement {
  verdict: Direction | undefined;
  #finished = 0;
  #netFlips = 0;
  readonly #tests = new Map<Direction, SequentialTest>([
    ['worse', sequentialTest(ALPHA)],
    ['better', sequentialTest(ALPHA)],
  ]);
  readonly #waiting = new Map<string, Result[]>();
  readonly #base: Side;
  readonly #order: readonly string[];
  readonly #replicates: number;
  readonly #floors: readonly NoiseFloor[];

  /** `order` holds the scenarios that pair, as they were drawn. */
  constructor(base: Side, order: readonly string[], replicates: number, floors: readonly NoiseFloor[] = []) {
    this.#base = base;
    this.#order = order;
    this.#replicates = replicates;
    this.#floors = floors;
  }

  /** A rough guess at the conversations that a verdict takes in all, at the rate of flips so far. */
  get expectedConversations(): number {
    return (FLIPS_TO_SETTLE * this.#finished * this.#replicates) / (Math.abs(this.#netFlips) + FLIPS_IN_DOUBT);
  }

  add(result: Result): void {
    const results = this.#waiting.get(result.scenario) ?? [];
    results.push(result);
    this.#waiting.set(result.scenario, results);
    while (!this.verdict) {
      const scenario = this.#order[this.#finished] ?? '';
      const held = this.#waiting.get(scenario) ?? [];
      if (held.length < this.#replicates) return;
      this.#waiting.delete(scenario);
      this.#finished++;
      this.#observe(scenario, held);
    }
  }

  #observe(scenario: string, held: readonly Result[]): void {
    const base = countsOf(resultsOf(this.#base, scenario), this.#base.replicates);
    const candidate = countsOf(held, this.#replicates);
    if (base.of > 0 && candidate.of > 0) this.#netFlips += differenceOf({ base, candidate });
    for (const [direction, test] of this.#tests) {
      if (!test.add(differenceOf(resolvedAgainst(direction, { base, candidate })))) continue;
      // A test takes nothing more once it is settled. If that gives no verdict, the run goes on to its end.
      this.#tests.delete(direction);
      const prefix = this.#order.slice(0, this.#finished);
      const floors = [false, true].map((missed) => floorOn(this.#floors, prefix, missed));
      const result = test.result();
      if (floors.every((floor) => shows(direction, result, floor))) this.verdict = direction;
    }
  }
}
