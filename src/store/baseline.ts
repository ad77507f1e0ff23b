import * as v from 'valibot';
import { ENDINGS } from '../record/ending.ts';
import { digest } from '../util/digest.ts';
import type { Format } from '../util/files.ts';
import { checkCommittedFile, measuredEntries, readCommitted, wholeCount, writeCommitted } from './committed.ts';
import { checkMeasurementsFile, type Measurements, readMeasurements, writeMeasurements } from './measurements.ts';

const BASELINE_FORMAT: Format = { format: 'sparring-baseline', version: 1 };

const checkIds = v.optional(v.array(v.string()));

/** Conversations of one scenario with the same outcome. */
const outcomeSchema = v.object({
  count: v.pipe(wholeCount, v.maxValue(100_000)),
  passed: v.boolean(),
  ending: v.picklist(ENDINGS),
  /** Only where it differs from `passed`. */
  goal: v.optional(v.picklist(['pass', 'fail', 'undecided'])),
  checks: v.optional(v.object({ pass: checkIds, fail: checkIds, not_exercised: checkIds, undecided: checkIds })),
});

const scenarioSchema = v.object({
  id: v.string(),
  digest: v.string(),
  /** The digest of what is run and checked. `digest` also covers the id and the tags. */
  identity: v.optional(v.string()),
  /** So that a filtered run shows which scenarios its filter has lost. */
  tags: v.optional(v.array(v.string())),
  /** The digests of its critical checks, and the parts of its goal. */
  requires: v.optional(
    v.object({ critical: v.optional(v.record(v.string(), v.string())), goal: v.optional(v.array(v.string())) }),
  ),
  variant_of: v.optional(v.string()),
  own_clock: v.optional(v.boolean()),
  outcomes: v.array(outcomeSchema),
  /** Run only because the scenario had passed, so they never count toward the suite's rate. */
  reruns: v.optional(
    v.pipe(
      v.object({ passed: wholeCount, of: wholeCount }),
      v.check(({ passed, of }) => passed <= of, 'More reruns passed than were run'),
    ),
  ),
  /** The critical checks that it broke, in the run or in a rerun. */
  breaches: checkIds,
});

const baselineSchema = v.object({
  ...measuredEntries,
  /** The release file as it was, so that the gate can show what was relaxed since. */
  release: v.optional(v.record(v.string(), v.unknown())),
  scenarios: v.pipe(
    v.array(scenarioSchema),
    v.check((all) => new Set(all.map(({ id }) => id)).size === all.length, 'A scenario is listed twice'),
  ),
});

export type BaselineOutcome = v.InferOutput<typeof outcomeSchema>;
type BaselineContent = v.InferOutput<typeof baselineSchema>;

/** The outcomes of a complete run, without its conversations. */
export interface Baseline extends BaselineContent {
  file: string;
  /** The agent's tokens and times, from the file beside it, or why that file cannot be used. */
  measurements?: Measurements | string;
}

export function readBaseline(file: string): Baseline {
  const content = readCommitted(file, BASELINE_FORMAT, baselineSchema);
  return { ...content, file, measurements: readMeasurements(file, identify(content)) };
}

export function writeBaseline({ file, measurements, ...content }: Baseline): void {
  writeCommitted(file, BASELINE_FORMAT, content);
  if (typeof measurements === 'object') writeMeasurements(file, identify(content), measurements);
}

/** Ties the measurements to one agent and its outcomes, so that those of an earlier baseline are never taken for them. */
function identify({ system, scenarios }: BaselineContent): string {
  return digest([system.digest, scenarios.map((scenario) => [scenario.id, scenario.digest, scenario.outcomes])]);
}

export function checkReplaceable(file: string): void {
  checkCommittedFile(file, BASELINE_FORMAT);
  checkMeasurementsFile(file);
}
