import { existsSync } from 'node:fs';
import * as v from 'valibot';
import { isAgentFailure } from '../record/ending.ts';
import { sumUsage, type Usage } from '../record/usage.ts';
import { groupBy } from '../stats/clusters.ts';
import { InputError } from '../util/errors.ts';
import type { Format } from '../util/files.ts';
import { memo } from '../util/memo.ts';
import { compareText } from '../util/text.ts';
import { checkCommittedFile, readCommitted, wholeCount, writeCommitted } from './committed.ts';
import { passedOf, type Result } from './result.ts';
import type { StoredRun } from './stored-run.ts';

const MEASUREMENTS_FORMAT: Format = { format: 'sparring-measurements', version: 1 };

const amount = v.pipe(v.number(), v.minValue(0));

const usageByModel = v.record(
  v.string(),
  v.lazy(() => usageSchema),
);

const usageSchema: v.GenericSchema<Usage> = v.object({
  calls: amount,
  input_tokens: amount,
  output_tokens: amount,
  cached_input_tokens: v.optional(amount),
  cache_write_tokens: v.optional(amount),
  uncounted_calls: v.optional(amount),
  by_model: v.optional(usageByModel),
  by_named_model: v.optional(usageByModel),
});

/** One scored conversation. The times are as in its `Result`. */
const conversationSchema = v.object({
  passed: v.boolean(),
  /** The agent's, with its replayed calls. Absent where it reported none. */
  usage: v.optional(usageSchema),
  answers_without_usage: v.optional(wholeCount),
  /** The agent failed before its first answer, so it had no chance to report any usage. */
  unanswered: v.optional(v.literal(true)),
  agent_ms: v.optional(v.array(amount)),
  crowded_ms: v.optional(v.array(amount)),
  untimed: v.optional(v.array(wholeCount)),
  replayed_answers: v.optional(wholeCount),
  timed_out_ms: v.optional(amount),
});

const priceSchema = v.object({
  input: amount,
  output: amount,
  cached_input: v.optional(amount),
  cache_write: v.optional(amount),
});

const measurementsSchema = v.object({
  /** The digest of the baseline that these belong to. */
  baseline: v.string(),
  model: v.optional(v.string()),
  prices: v.optional(v.record(v.string(), priceSchema)),
  /** As in a run's manifest: without it, the times are not the agent's own. */
  concurrency: v.optional(wholeCount),
  scenarios: v.array(v.object({ id: v.string(), conversations: v.array(conversationSchema) })),
});

export type Measurement = v.InferOutput<typeof conversationSchema>;

/** The tokens and the time that the agent took in a run. */
export type Measurements = Omit<v.InferOutput<typeof measurementsSchema>, 'baseline'>;

const measured = new WeakMap<readonly Result[], Measurements>();

export function measurementsOf(run: StoredRun): Measurements {
  const { system, prices, concurrency } = run.manifest;
  return memo(measured, run.results(), () => {
    const scored = run.results().filter((result) => passedOf(result) !== null);
    const scenarios = groupBy(scored, ({ scenario }) => scenario).map((results) => ({
      id: results[0]?.scenario ?? '',
      conversations: results.sort((a, b) => a.replicate - b.replicate).map(toMeasurement),
    }));
    return { model: system.model, prices, concurrency, scenarios };
  });
}

function toMeasurement(result: Result): Measurement {
  const { ending, turns, agent_ms, crowded_ms, untimed, replayed_answers, timed_out_ms } = result;
  const used = result.agent_usage ?? sumUsage([result.usage?.agent, result.saved?.agent]);
  const usage = used?.calls ? used : undefined;
  const hasFailedAtOnce = isAgentFailure(ending) && turns <= 1;
  const unanswered = (!usage && hasFailedAtOnce) || undefined;
  return {
    passed: passedOf(result) === true,
    usage,
    answers_without_usage: usage && result.answers_without_usage,
    unanswered,
    agent_ms,
    crowded_ms,
    untimed,
    replayed_answers,
    timed_out_ms,
  };
}

/** Times differ on every run, so they are kept out of the baseline, whose bytes follow from its outcomes. */
export function measurementsFile(baselineFile: string): string {
  return `${baselineFile.replace(/\.json$/, '')}.measurements`;
}

/** Text says why the file cannot be used. A baseline can show a regression without them, so that is no error. */
export function readMeasurements(baselineFile: string, baseline: string): Measurements | string | undefined {
  const file = measurementsFile(baselineFile);
  if (!existsSync(file)) return undefined;
  try {
    const stored = readCommitted(file, MEASUREMENTS_FORMAT, measurementsSchema);
    return stored.baseline === baseline ? stored : `${file} was saved with another baseline`;
  } catch (error) {
    if (error instanceof InputError) return `${file} is damaged, or of a newer version`;
    throw error;
  }
}

export function writeMeasurements(baselineFile: string, baseline: string, measurements: Measurements): void {
  const { model, prices, concurrency } = measurements;
  const scenarios = measurements.scenarios.toSorted((a, b) => compareText(a.id, b.id));
  writeCommitted(measurementsFile(baselineFile), MEASUREMENTS_FORMAT, {
    baseline,
    model,
    prices,
    concurrency,
    scenarios,
  });
}

export function checkMeasurementsFile(baselineFile: string): void {
  checkCommittedFile(measurementsFile(baselineFile), MEASUREMENTS_FORMAT);
}
