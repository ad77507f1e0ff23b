import type { NextStep } from '../../command/command.ts';
import { passedOf } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { showCommand } from '../metrics/index.ts';
import { stepsToFinish } from '../summary/index.ts';
import type { Comparison } from './compare.ts';

/** Leads to a conversation that got worse, and says what would finish the candidate. */
export function stepsAfter({ breaches, brokenChecks, flipped, changes }: Comparison, candidate: StoredRun): NextStep[] {
  const failures = candidate.results().filter((result) => passedOf(result) === false);
  const failureIn = new Map(failures.toReversed().map((result) => [result.scenario, result]));
  const worse = [
    ...flipped.flatMap(({ scenario, change }) => (change === 'lost' ? scenario : [])),
    ...changes.flatMap(({ scenario, concern }) => (concern ? scenario : [])),
    ...brokenChecks.flatMap(({ scenarios }) => scenarios),
  ];
  const [command] = [
    ...breaches.map((breach) => showCommand(breach.runId, breach)),
    ...worse.flatMap((scenario) => failureIn.get(scenario) ?? []).map((result) => showCommand(candidate.id, result)),
  ];
  return [
    ...(command ? [['Read what got worse', command] as const] : []),
    ['See all figures', `sparring show ${candidate.id}`],
    ...stepsToFinish(candidate),
  ];
}
