import type { CassetteCounts, RecordingKind } from '../../cassette/recording.ts';
import { ENDINGS, type Ending } from '../../record/ending.ts';
import type { Outcome } from '../../record/verdict.ts';
import { sum } from '../../stats/descriptive.ts';
import { passK, type Tally } from '../../stats/rate.ts';
import type { RunManifest, RunStatus } from '../../store/manifest.ts';
import { passedOf, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { memo } from '../../util/memo.ts';
import { compareText } from '../../util/text.ts';
import {
  type Breach,
  breachesIn,
  computeCompletion,
  type Endings,
  explainVerdict,
  indexBy,
  isFlaky,
  type Rate,
  scoredChecks,
  tallyByScenario,
} from '../metrics/index.ts';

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
