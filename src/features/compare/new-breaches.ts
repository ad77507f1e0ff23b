import type { Outcome } from '../../record/verdict.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { type Breach, breachesIn, readBreaches } from '../metrics/breaches.ts';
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
