import { sum } from '../../stats/descriptive.ts';
import { ROUNDING } from '../../stats/differences.ts';
import type { Interval } from '../../stats/interval.ts';
import { allPass, type Tally } from '../../stats/rate.ts';
import type { Result } from '../../store/result.ts';
import { conversationKey, passedOf } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { counted } from '../../util/text.ts';
import { type Counts, countOutcomes, floorOn, missedRecordings, storedFloors } from '../compare/index.ts';
import {
  computeCompletion,
  indexBy,
  poolByTask,
  type Rate,
  readEveryResult,
  tallyByScenario,
} from '../metrics/index.ts';
import {
  type Figures,
  failing,
  insufficient,
  noisyFinding,
  type RuleFinding,
  tooSmallFinding,
  tooWideFinding,
  unexercisedFinding,
  unscoredFinding,
} from './finding.ts';
import type { Limit } from './limits.ts';
import type { Metric } from './metric.ts';

/** Compares a metric of the run with a fixed limit. */
export function findLevel(
  run: StoredRun,
  metric: Metric,

  limit: Extract<Limit, { share: number }>,
): RuleFinding {
  const counts = countsByScenario(run, metric);
  const figures = computeFigures(run, metric, counts);
  if (!figures)
    return emptyFinding(
      run,
      metric,
      sum([...counts.values()], ({ unscored }) => unscored),
    );
  const { value, interval, bounds, noiseFloor } = figures;
  const isMinimum = limit.kind === 'at_least';
  const leadOf = (share: number): number => (isMinimum ? share - limit.share : limit.share - share);
  const settles = (range: Interval): boolean =>
    range.every((end) => leadOf(end) >= 0) || range.every((end) => leadOf(end) < 0);
  const lead = leadOf(value);

  if (!settles(bounds)) {
    if (settles(interval)) return unscoredFinding(run, figures);
    const whole = { ...figures, scenarios: poolByTask(run, counts).size };
    const reach = lead - Math.min(...interval.map(leadOf));
    const tooSmall = tooSmallFinding(leadOf(isMinimum ? 1 : 0), 'a perfect result', whole);
    const { reasons } = tooSmall ?? tooWideFinding(lead, reach, figures);
    const missing = figures.unscored > 0 ? unscoredFinding(run, figures).reasons : [];
    return { decision: 'INSUFFICIENT_EVIDENCE', reasons: [...missing, ...reasons], figures };
  }
  if (noiseFloor?.share && Math.abs(lead) <= noiseFloor.share + ROUNDING) return noisyFinding(figures);
  if (lead >= 0) return { decision: 'PASS', reasons: [], figures };
  const code = isMinimum ? 'below_minimum' : 'above_maximum';
  const detail = `The whole interval is ${isMinimum ? 'below' : 'above'} the limit.`;
  return failing(code, detail, `Read what failed: sparring show ${run.id}`, figures);
}

function emptyFinding(run: StoredRun, { name }: Metric, unscored: number): RuleFinding {
  return unscored > 0 ? unscoredFinding(run) : unexercisedFinding(`No conversation says anything about ${name}.`);
}

export function tooFewReplicates(k: number, replicates: number): RuleFinding {
  const detail = `pass^${k} needs ${k} replicates, not ${counted(replicates, 'replicate')}.`;
  return insufficient('too_few_replicates', detail, `Run again with: sparring run --replicates ${k}`);
}

/** The scenarios that the metric applies to, or might. */
function countsByScenario(run: StoredRun, metric: Metric): Map<string, Counts> {
  const results = indexBy(run.results(), ({ scenario }) => scenario);
  // A log has no scenarios, so none of its conversations can be missing.
  const planned = run.scenarios().size > 0 ? run.manifest.replicates : 0;
  const counts = new Map<string, Counts>();
  for (const id of new Set([...run.scenarios().keys(), ...results.keys()])) {
    const found = metric.concerns(id) && countOutcomes(results.get(id) ?? [], planned, metric.outcomeOf);
    if (found && found.of + found.unscored > 0) counts.set(id, found);
  }
  return counts;
}

function computeFigures(
  run: StoredRun,
  { k, outcomeOf }: Metric,
  byScenario: Map<string, Counts>,
): Figures | undefined {
  const rateWith = (tallyOf: (counts: Counts) => Tally): Rate & { scenarios: number } => {
    const observed = [...byScenario].flatMap(([id, counts]): [string, Tally][] => {
      const tally = tallyOf(counts);
      // For pass^k a scenario is one observation between 0 and 1, which varies no more than a pass or failure does.
      return tally.of < k ? [] : [[id, k === 1 ? tally : { passed: allPass(tally, k), of: 1 }]];
    });
    return { ...computeCompletion(run, observed), scenarios: observed.length };
  };
  const { interval, scenarios, ...total } = rateWith((counts) => counts);
  if (scenarios === 0) return undefined;
  const ifUnscored = (happened: 0 | 1): Interval =>
    rateWith(({ passed, of, unscored }) => ({ passed: passed + happened * unscored, of: of + unscored })).interval;
  const floors = outcomeOf === passedOf && k === 1 ? storedFloors(run.root, [{ ...run.manifest, run }]) : [];
  return {
    value: total.passed / total.of,
    interval,
    bounds: [Math.min(interval[0], ifUnscored(0)[0]), Math.max(interval[1], ifUnscored(1)[1])],
    scenarios,
    count: k === 1 ? total : undefined,
    unscored: sum([...byScenario.values()], ({ unscored }) => unscored),
    noiseFloor: floorOn(floors, [...byScenario.keys()], run.results().some(missedRecordings)),
  };
}

/** Compares the number of conversations that broke a check with `max`. Any that were not decided may have broken it. */
export function findFailures(
  run: StoredRun,
  metric: Metric,

  max: number,
): RuleFinding {
  // A breach counts even if the conversation was cut off afterwards, or retried.
  const broken = new Set(
    readEveryResult(run)
      .filter(({ verdict }) => verdict?.checks.some(({ id, outcome }) => id === metric.check && outcome === 'fail'))
      .map(conversationKey),
  );
  const results = run.results().filter(({ scenario }) => metric.concerns(scenario));
  const planned = [...run.scenarios().keys()].filter(metric.concerns).length * run.manifest.replicates;
  const isKept = (result: Result): boolean | null | undefined =>
    !broken.has(conversationKey(result)) && metric.outcomeOf(result);
  const exercised = results.filter((result) => isKept(result) !== undefined);
  const tallies = tallyByScenario(exercised, (result) => isKept(result) ?? null);
  const worstCase = tallyByScenario(exercised, (result) => isKept(result) ?? false);
  const unscored = Math.max(0, planned - results.length) + exercised.filter((result) => isKept(result) === null).length;
  const { interval, ...count } = computeCompletion(run, tallies);
  if (count.of === 0) return emptyFinding(run, metric, unscored);
  const failures = count.of - count.passed;
  const bounds: Figures['bounds'] = [Math.min(interval[0], computeCompletion(run, worstCase).interval[0]), interval[1]];
  const value = count.passed / count.of;
  const figures = { value, interval, bounds, scenarios: tallies.size, count, unscored, failures };
  if (failures + unscored <= max) return { decision: 'PASS', reasons: [], figures };
  if (failures <= max) return unscoredFinding(run, figures);
  const detail = `${counted(failures, 'conversation')} broke ${metric.name}.`;
  return failing('too_many_failures', detail, `Read what failed: sparring show ${run.id}`, figures);
}
