import { sum } from './descriptive.ts';
import { assertDifference, type PairedResult, summariseDifferences } from './differences.ts';
import { ALPHA, boundary } from './interval.ts';

export interface SequentialTest {
  /**
   * Takes the next scenario's difference, in an order drawn before any outcome was seen, and returns whether the
   * comparison is settled. Later differences are ignored, so the result does not depend on what was still in flight.
   */
  add(difference: number): boolean;
  /** Valid whenever it is read. When settled, `p` is below alpha and the interval excludes zero. */
  result(): PairedResult & { settled: boolean; eValue: number };
}

/** Stakes spread evenly over (-1, 1). On whole flips, their mean wealth is the Beta(1, 1) mixture. */
const STAKES = Array.from({ length: 100 }, (_, index) => (index + 0.5) / 50 - 1);

/**
 * A comparison that may be checked after every pair. Each stake bets that share of its wealth on every difference;
 * if nothing changed the bets are fair, and the mean wealth (the e-value) ever exceeds 1 / alpha with chance below alpha.
 */
export function sequentialTest(alpha: number = ALPHA): SequentialTest {
  const differences: number[] = [];
  let logWealth = STAKES.map(() => 0);
  let eValue = 1;
  const settled = (): boolean => eValue > 1 / alpha;
  return {
    add(difference) {
      assertDifference(difference);
      if (settled()) return true;
      differences.push(difference);
      if (difference === 0) return false;
      logWealth = STAKES.map((stake, index) => (logWealth[index] ?? 0) + Math.log1p(stake * difference));
      eValue = sum(logWealth, Math.exp) / STAKES.length;
      return settled();
    },
    result() {
      const summary = summariseDifferences(differences);
      const eValueAgainst = eValues(differences);
      const limit = (end: number): number =>
        differences.length === 0
          ? end
          : boundary(summary.difference, end, (truth) => eValueAgainst(truth) <= 1 / alpha);
      const p = Math.min(1, 1 / eValue);
      return { method: 'e_value', ...summary, p, interval: [limit(-1), limit(1)], settled: settled(), eValue };
    },
  };
}

/** The same bets against any true difference, scaled so that none can lose more than its wealth. */
function eValues(differences: readonly number[]): (truth: number) => number {
  const counts = new Map<number, number>();
  for (const difference of differences) counts.set(difference, (counts.get(difference) ?? 0) + 1);
  const groups = [...counts];
  const wealth = (bet: number, truth: number): number =>
    Math.exp(sum(groups, ([difference, count]) => count * Math.log1p(bet * (difference - truth))));
  return (truth) => sum(STAKES, (stake) => wealth(stake / (1 + Math.sign(stake) * truth), truth)) / STAKES.length;
}
