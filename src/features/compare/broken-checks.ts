import type { Outcome } from '../../record/verdict.ts';
import { addTallies, type Tally } from '../../stats/rate.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { type Breach, breachesIn, readBreaches, scoredChecks } from '../metrics/index.ts';
import { type Pairing, resultsOf } from './pair.ts';
import type { Side } from './side.ts';

/** The run's breaches of critical checks, less those that the base has in the same scenario. */
export function newBreaches(run: StoredRun, base?: Side): Breach[] {
  const breaches = readBreaches(run);
  if (!base || breaches.length === 0) return breaches;
  const keyOf = (scenario: string, check: string): string => JSON.stringify([scenario, check]);
  const known = new Set((base.run ? readBreaches(base.run) : []).map(({ scenario, check }) => keyOf(scenario, check)));
  return breaches.filter((breach) => {
    const { formerId = breach.scenario } = base.scenarios.get(breach.scenario) ?? {};
    return !known.has(keyOf(formerId, breach.check)) && !hasOutcome(base, breach, ['fail']);
  });
}

/** Critical checks that the run left undecided, where the base kept them. */
export function possibleBreaches(run: StoredRun, base?: Side): Breach[] {
  return breachesIn([run], 'undecided').filter((breach) => !base || !hasOutcome(base, breach, ['fail', 'undecided']));
}

function hasOutcome(base: Side, { scenario, check }: Breach, outcomes: readonly Outcome[]): boolean {
  const { results = [], breaches = [] } = base.scenarios.get(scenario) ?? {};
  return (
    breaches.includes(check) ||
    results.some(({ verdict }) => verdict?.checks.some(({ id, outcome }) => id === check && outcomes.includes(outcome)))
  );
}

/** A check that got worse. The tallies are of the paired conversations that exercised it. */
export interface BrokenCheck {
  check: string;
  base: Tally;
  candidate: Tally;
  /** Those in which it fails more often than in the base. */
  scenarios: string[];
}

/**
 * The checks that got worse in more than twice as many scenarios as they got better in, so that a flaky
 * one is seldom named. The pass rate can hide them: they may be few, or in scenarios that failed already.
 */
export function findBrokenChecks({ base, candidate, pairs }: Pairing): BrokenCheck[] {
  const checks = new Map<string, BrokenCheck & { improved: number }>();
  const failureRate = ({ passed, of }: Tally): number => (of - passed) / (of || 1);
  for (const { scenario } of pairs) {
    const [earlier, later] = [checkTallies(base, scenario), checkTallies(candidate, scenario)];
    for (const [check, after] of later) {
      const before = earlier.get(check);
      if (!before) continue;
      const known = checks.get(check);
      const scenarios = known?.scenarios ?? [];
      if (failureRate(after) > failureRate(before)) scenarios.push(scenario);
      const improved = (known?.improved ?? 0) + Number(after.of > 0 && failureRate(after) < failureRate(before));
      const tallies = { base: addTallies(before, known?.base), candidate: addTallies(after, known?.candidate) };
      checks.set(check, { check, ...tallies, scenarios, improved });
    }
  }
  return [...checks.values()]
    .flatMap(({ improved, ...broken }) => (broken.scenarios.length > 2 * improved ? broken : []))
    .sort((a, b) => b.scenarios.length - a.scenarios.length);
}

/** Only the checks that were decided. One that was never exercised has an empty tally. */
function checkTallies(side: Side, scenario: string): Map<string, Tally> {
  const tallies = new Map<string, Tally>();
  for (const { id, outcome } of resultsOf(side, scenario).flatMap(scoredChecks)) {
    const tally = { passed: Number(outcome === 'pass'), of: Number(outcome !== 'not_exercised') };
    if (outcome !== 'undecided') tallies.set(id, addTallies(tally, tallies.get(id)));
  }
  return tallies;
}
