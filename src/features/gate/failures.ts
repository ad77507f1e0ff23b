import { addTallies, type Tally } from '../../stats/rate.ts';
import { conversationKey } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { counted } from '../../util/text.ts';
import { readEveryResult } from '../metrics/breaches.ts';
import { computeCompletion } from '../metrics/completion.ts';
import { type Figures, type RuleFinding, undecided, unscoredFinding } from './finding.ts';
import type { Metric } from './metric.ts';

/** Holds the number of conversations that broke a check against `max`. Any that were not decided may have broken it. */
export function findFailures(
  run: StoredRun,
  metric: Metric,
  only: (scenario: string) => boolean,
  max: number,
): RuleFinding {
  // A breach counts even if the conversation was cut off afterwards, or played again.
  const broken = new Set(
    readEveryResult(run)
      .filter(({ verdict }) => verdict?.checks.some(({ id, outcome }) => id === metric.check && outcome === 'fail'))
      .map(conversationKey),
  );
  const results = run.results().filter(({ scenario }) => only(scenario));
  const planned = [...run.scenarios().keys()].filter(only).length * run.manifest.replicates;
  const tallies = new Map<string, Tally>();
  const worstCase = new Map<string, Tally>();
  let unscored = Math.max(0, planned - results.length);
  for (const result of results) {
    const kept = broken.has(conversationKey(result)) ? false : metric.outcomeOf(result);
    if (kept === undefined) continue;
    if (kept === null) unscored++;
    for (const counts of kept === null ? [worstCase] : [tallies, worstCase]) {
      counts.set(result.scenario, addTallies({ passed: Number(kept), of: 1 }, counts.get(result.scenario)));
    }
  }
  const { interval, ...count } = computeCompletion(run, tallies);
  if (count.of === 0) {
    if (unscored > 0) return unscoredFinding(run);
    const nextStep = 'Add scenarios that exercise it, or remove the rule.';
    return undecided('nothing_to_measure', `No conversation says anything about ${metric.name}.`, nextStep);
  }
  const failures = count.of - count.passed;
  const bounds: Figures['bounds'] = [Math.min(interval[0], computeCompletion(run, worstCase).interval[0]), interval[1]];
  const figures = {
    value: count.passed / count.of,
    interval,
    bounds,
    scenarios: tallies.size,
    count,
    unscored,
    failures,
  };
  if (failures + unscored <= max) return { decision: 'PASS', reasons: [], figures };
  if (failures <= max) return unscoredFinding(run, figures);
  const detail = `${counted(failures, 'conversation')} broke ${metric.name}.`;
  const nextStep = `Read what failed: sparring show ${run.id}`;
  return { decision: 'FAIL', reasons: [{ code: 'too_many_failures', detail, nextStep }], figures };
}
