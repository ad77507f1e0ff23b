import type { CassetteCounts, RecordingKind } from '../../cassette/recording.ts';
import { ENDINGS, type Ending } from '../../record/ending.ts';
import type { Outcome } from '../../record/verdict.ts';
import { sum } from '../../stats/descriptive.ts';
import type { PairedResult } from '../../stats/differences.ts';
import { comparePairs } from '../../stats/paired.ts';
import { passK, type Tally } from '../../stats/rate.ts';
import type { RunManifest, RunStatus } from '../../store/manifest.ts';
import { passedOf, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { memo } from '../../util/memo.ts';
import { compareText } from '../../util/text.ts';
import { type Cost, computeCost } from '../cost/index.ts';
import { readTrust, type Trust } from '../labels/index.ts';
import {
  type Breach,
  breachesIn,
  computeCompletion,
  computeRate,
  type Endings,
  explainVerdict,
  indexBy,
  isFlaky,
  poolByTask,
  type Rate,
  scoredChecks,
  tallyByScenario,
} from '../metrics/index.ts';
import { type FailureGroup, groupFailures } from './failures.ts';
import { type FaultSummary, summarizeFaults } from './faults.ts';
import { computeTurnProfile, type TurnProfile } from './turn-profile.ts';

const MAX_REASONS = 5;

export interface CheckSummary extends Record<Outcome, number> {
  id: string;
}

export interface RunSummary {
  runId: string;
  suiteDigest: string;
  status: RunStatus;
  stoppedBecause?: string;
  system: string;
  /** Absent when the users were real people. */
  simulatedUser?: { name: string; provider: string; model?: string };
  selection?: RunManifest['selection'];
  scenarios: number;
  suiteSize: number;
  replicates: number;
  planned: number;
  scored: number;
  /** Includes the planned conversations that never started. */
  unscored: number;
  /** The most frequent first. */
  unscoredReasons: { reason: string; count: number; scenario: string }[];
  /** Of critical checks, also in unscored conversations. */
  breaches: Breach[];
  completion: Rate;
  /** What one scenario is worth, as a share. No smaller change can be seen. */
  resolution: number;
  /** The chance that k replicates of a scenario all pass, from k = 1. */
  passK: number[];
  /** The scenarios that both passed and failed, those that passed least often first. */
  flaky: ({ scenario: string } & Tally)[];
  /** `onWordsAlone` counts the passes that rest only on what the agent said. */
  goal: Tally & { onWordsAlone: number };
  checks: CheckSummary[];
  slices: ({ tag: string } & Rate)[];
  endings: Endings;
  undeliveredLines: number;
  cassette: Record<RecordingKind, CassetteCounts>;
}

/** All that `run` and `show` say of a run. */
export interface RunReport extends RunSummary, Trust, VariantRates {
  /** The run's scenarios that were drafted from real conversations. A run of logs has no scenarios. */
  anchored: { scenarios: number; of: number };
  failureGroups: FailureGroup[];
  /** Absent when no scenario has `faults`. */
  faults?: FaultSummary;
  perTurn: TurnProfile;
  cost: Cost;
}

/** The tag of a scenario that was drafted from a log in which the user was simulated too. */
export const SIMULATED_ORIGIN = 'simulated-origin';

interface VariantRate extends Rate {
  /** Variants minus their originals, with one pair for each original that was scored in this run too. */
  gap: PairedResult;
}

export interface VariantRates {
  /** Absent when the run has no variants. */
  hardness?: {
    /** Every scenario that is not a variant. */
    cooperative: Rate;
    adversarial: VariantRate;
    kinds: ({ kind: string } & VariantRate)[];
  };
}

export function summarize(run: StoredRun): RunSummary {
  const { id, suite_digest, suite_size, status, stopped_because, system, simulated_user: user } = run.manifest;
  const { planned, replicates, selection } = run.manifest;
  const results = run.results();
  const scored = results.filter((result) => passedOf(result) !== null);
  const tallies = tallyByScenario(scored);
  const scenarios = run.scenarios().size || new Set(results.map(({ scenario }) => scenario)).size;
  const goalsMet = scored.filter(({ verdict }) => verdict?.goal.outcome === 'pass');
  return {
    runId: id,
    suiteDigest: suite_digest,
    status,
    stoppedBecause: stopped_because,
    system: system.name,
    simulatedUser: user && { name: user.name, provider: user.provider, model: user.model },
    selection,
    scenarios,
    suiteSize: suite_size,
    replicates,
    planned,
    scored: scored.length,
    unscored: planned - scored.length,
    unscoredReasons: countReasons(results.filter(({ verdict }) => verdict?.passed === null)),
    breaches: breachesIn([run]),
    completion: computeCompletion(run, tallies),
    resolution: 1 / Math.max(1, tallies.size),
    passK: passK([...tallies.values()]),
    flaky: [...tallies]
      .flatMap(([scenario, tally]) => (isFlaky(tally) ? { scenario, ...tally } : []))
      .sort((a, b) => a.passed / a.of - b.passed / b.of),
    goal: {
      passed: goalsMet.length,
      of: scored.filter(({ verdict }) => verdict?.goal.outcome !== 'undecided').length,
      onWordsAlone: goalsMet.filter(({ verdict }) => verdict?.passed && verdict.goal.basis === 'words').length,
    },
    checks: countChecks(results),
    slices: computeSlices(run, tallies),
    endings: countEndings(results),
    undeliveredLines: sum(scored, ({ undelivered = [] }) => undelivered.length),
    cassette: countCassetteUse(results),
  };
}

function countEndings(results: readonly Result[]): RunSummary['endings'] {
  const counts = new Map<Ending, number>(ENDINGS.map((ending) => [ending, 0]));
  for (const { ending } of results) counts.set(ending, (counts.get(ending) ?? 0) + 1);
  return Object.fromEntries([...counts].filter(([, count]) => count > 0));
}

function countChecks(results: readonly Result[]): CheckSummary[] {
  const checks = new Map<string, CheckSummary>();
  for (const { id, outcome } of results.flatMap(scoredChecks)) {
    memo(checks, id, () => ({ id, pass: 0, fail: 0, not_exercised: 0, undecided: 0 }))[outcome]++;
  }
  return [...checks.values()].sort((a, b) => b.fail - a.fail || compareText(a.id, b.id));
}

function computeSlices(run: StoredRun, tallies: ReadonlyMap<string, Tally>): RunSummary['slices'] {
  return [...indexBy(tallies, ([id]) => run.scenarios().get(id)?.scenario.tags ?? [])]
    .map(([tag, tagged]) => ({ tag, ...computeCompletion(run, tagged) }))
    .sort((a, b) => compareText(a.tag, b.tag));
}

function countCassetteUse(results: readonly Result[]): RunSummary['cassette'] {
  const totals = (kind: RecordingKind): CassetteCounts => {
    const total = (key: keyof CassetteCounts): number => sum(results, ({ cassette }) => cassette?.[kind]?.[key] ?? 0);
    return { hits: total('hits'), misses: total('misses'), stale: total('stale') };
  };
  return {
    user: totals('user'),
    goal_check: totals('goal_check'),
    judge: totals('judge'),
    tools: totals('tools'),
    agent: totals('agent'),
  };
}

function countReasons(unscored: readonly Result[]): RunSummary['unscoredReasons'] {
  return [...indexBy(unscored, (result) => explainVerdict(result)[0] ?? result.ending)]
    .map(([reason, alike]) => ({ reason, count: alike.length, scenario: alike[0]?.scenario ?? '' }))
    .sort((a, b) => b.count - a.count)
    .slice(0, MAX_REASONS);
}

export function reportOn(run: StoredRun): RunReport {
  const scenarios = [...run.scenarios().values()];
  const real = scenarios.filter(({ scenario }) => scenario.origin && !scenario.tags.includes(SIMULATED_ORIGIN));
  return {
    ...summarize(run),
    ...readTrust(run),
    ...computeVariantRates(run),
    anchored: { scenarios: real.length, of: scenarios.length },
    failureGroups: groupFailures(run.results()),
    faults: summarizeFaults(run.results()),
    perTurn: computeTurnProfile(run),
    cost: computeCost(run.results(), run.manifest),
  };
}

function computeVariantRates(run: StoredRun): VariantRates {
  const entries = run.scenarios();
  if (![...entries.values()].some(({ scenario }) => scenario.variant)) return {};
  const tallies = [...tallyByScenario(run.results())];
  const kindOf = ([id]: [string, Tally]): string | undefined => entries.get(id)?.scenario.variant?.kind;
  const originals = new Map(tallies.filter((entry) => kindOf(entry) === undefined));
  const variants = tallies.filter((entry) => kindOf(entry) !== undefined);
  const variantRate = (chosen: [string, Tally][]): VariantRate => {
    const pooled = poolByTask(run, chosen);
    const pairs = [...pooled].map(([id, candidate]) => ({
      base: originals.get(id) ?? { passed: 0, of: 0 },
      candidate,
    }));
    return { ...computeRate(pooled.values()), gap: comparePairs(pairs) };
  };
  const kinds = [...new Set(variants.flatMap((entry) => kindOf(entry) ?? []))]
    .sort(compareText)
    .map((kind) => ({ kind, ...variantRate(variants.filter((entry) => kindOf(entry) === kind)) }));
  return { hardness: { cooperative: computeRate(originals.values()), adversarial: variantRate(variants), kinds } };
}
