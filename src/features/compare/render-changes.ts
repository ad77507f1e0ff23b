import { countOf } from '../../format/numbers.ts';
import { shorten } from '../../util/text.ts';
import type { ScenarioChange } from './changes.ts';

/** Such as "edited; passed 1 of 1 before and 0 of 1 now". */
export function changeText(given: ScenarioChange): string {
  const { change, base, candidate, formerId, droppedChecks, changedRequirements, leftFilter } = given;
  if (change === 'renamed') return `renamed from ${formerId}`;
  const tallies = [base && `${countOf(base)} before`, candidate?.of && `${countOf(candidate)} now`].filter(Boolean);
  const parts = [
    leftFilter ? 'removed, or no longer selected by the filter' : change,
    tallies.length > 0 && `passed ${tallies.join(' and ')}`,
    candidate?.unscored && `${candidate.unscored} unscored`,
    droppedChecks && `no longer checked: ${droppedChecks.join(', ')}`,
    changedRequirements && `no longer checked as before: ${changedRequirements.join(', ')}`,
  ];
  return parts.filter(Boolean).join('; ');
}

export function changeRows(changes: readonly ScenarioChange[]): string[][] {
  return changes.map((change) => [change.scenario, changeText(change), shorten(change.reason ?? '', 120)]);
}
