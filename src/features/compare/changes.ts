import { differenceOf, ROUNDING } from '../../stats/differences.ts';
import type { Tally } from '../../stats/rate.ts';
import type { Result } from '../../store/result.ts';
import { counted } from '../../util/text.ts';
import { explainVerdict } from '../metrics/index.ts';
import { changedRequirements, droppedChecks } from './identity.ts';
import { type Counts, countOutcomes, type Pairing, resultsOf } from './pair.ts';
import { leavesOut } from './side.ts';

/** A scenario that the paired test leaves out, or knows by another id. */
export interface ScenarioChange {
  scenario: string;
  change: 'edited' | 'added' | 'removed' | 'renamed';
  /**
   * How it could hide a regression. `lost`: it did better before its edit. `unscored`: it passed, and is unscored
   * since its edit. `failing`: it is new, and fails. `unchecked`: it, or one of its checks, passed and is gone,
   * or a critical check or a part of its goal is not what it was.
   */
  concern?: 'lost' | 'unscored' | 'failing' | 'unchecked';
  base?: Tally;
  candidate?: Counts;
  formerId?: string;
  droppedChecks?: string[];
  /** Critical checks with other settings, and parts of the goal that are gone. */
  changedRequirements?: string[];
  /** It was removed from what a filter selects, and may still be in the suite. */
  leftFilter?: true;
  /** Why it fails now. */
  reason?: string;
}

/** Those with a concern come first. What the candidate's filter left out was not removed. */
export function findChanges(pairing: Pairing): ScenarioChange[] {
  const { base, candidate, pairs, unpaired } = pairing;
  const renamed = pairs.flatMap(({ scenario }): ScenarioChange[] => {
    const formerId = base.scenarios.get(scenario)?.formerId;
    return formerId === undefined ? [] : [{ scenario, change: 'renamed', formerId }];
  });
  const changed = unpaired.flatMap(({ scenario, differs: [change, other] }): ScenarioChange[] => {
    if (other !== undefined) return [];
    if (change === 'edited') return [compareEdited(pairing, scenario)];
    if (change === 'added') return [compareAdded(pairing, scenario)];
    const earlier = base.scenarios.get(scenario);
    if (change !== 'removed' || !earlier || leavesOut(candidate, scenario, earlier)) return [];
    const { passed, of } = countOutcomes(resultsOf(base, scenario), 0);
    const concern = passed > 0 ? 'unchecked' : undefined;
    return [{ scenario, change, concern, base: { passed, of }, ...(candidate.isFiltered && { leftFilter: true }) }];
  });
  const rank = ({ concern }: ScenarioChange): number => (concern === 'lost' ? 0 : concern ? 1 : 2);
  return [...changed, ...renamed].sort((a, b) => rank(a) - rank(b));
}

function compareEdited({ base: earlier, candidate: later, outcomeOf }: Pairing, scenario: string): ScenarioChange {
  const [before, after] = [resultsOf(earlier, scenario), resultsOf(later, scenario)];
  const { passed, of } = countOutcomes(before, 0, outcomeOf);
  const [base, candidate] = [{ passed, of }, countOutcomes(after, later.replicates, outcomeOf)];
  const edit = { scenario, change: 'edited' as const, base, candidate };
  if (differenceOf({ base, candidate }) < -ROUNDING)
    return { ...edit, concern: 'lost', reason: explainFirstFailure(after) };
  const dropped = droppedChecks(before, after);
  if (dropped.length > 0) return { ...edit, concern: 'unchecked', droppedChecks: dropped };
  const changed = changedRequirements(earlier.scenarios.get(scenario), later.scenarios.get(scenario));
  if (changed.length > 0) return { ...edit, concern: 'unchecked', changedRequirements: changed };
  return passed > 0 && candidate.unscored > 0 ? { ...edit, concern: 'unscored' } : edit;
}

function compareAdded({ candidate: side, outcomeOf }: Pairing, scenario: string): ScenarioChange {
  const results = resultsOf(side, scenario);
  const candidate = countOutcomes(results, side.replicates, outcomeOf);
  const addition = { scenario, change: 'added' as const, candidate };
  return candidate.passed < candidate.of
    ? { ...addition, concern: 'failing', reason: explainFirstFailure(results) }
    : addition;
}

function explainFirstFailure(results: readonly Result[]): string | undefined {
  const failed = results.find(({ verdict }) => verdict?.passed === false);
  return failed && explainVerdict(failed)[0];
}

/** Such as "2 new scenarios failed". Undefined when no change is of concern. */
export function describeConcerns(changes: readonly ScenarioChange[]): string | undefined {
  const count = (wanted: ScenarioChange['concern'], kind: ScenarioChange['change']): number =>
    changes.filter(({ concern, change }) => concern === wanted && change === kind).length;
  const left = changes.some(({ leftFilter }) => leftFilter) ? 'the suite or the filter' : 'the suite';
  const counts: [count: number, noun: string, what: string][] = [
    [count('lost', 'edited'), 'edited scenario', 'passed before and failed now'],
    [count('unscored', 'edited'), 'edited scenario', 'passed before and went unscored now'],
    [count('unchecked', 'edited'), 'scenario', 'lost or changed a check'],
    [count('failing', 'added'), 'new scenario', 'failed'],
    [count('unchecked', 'removed'), 'scenario', `that passed left ${left}`],
  ];
  const parts = counts.filter(([found]) => found > 0).map(([found, noun, what]) => `${counted(found, noun)} ${what}`);
  return parts.join('; ') || undefined;
}
