import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { sum } from '../../stats/descriptive.ts';
import {
  checkCommittedFile,
  measuredEntries,
  readCommitted,
  wholeCount,
  writeCommitted,
} from '../../store/committed.ts';
import type { Format } from '../../util/files.ts';

const NOISE_FORMAT: Format = { format: 'sparring-noise', version: 1 };
export const NOISE_FOLDER = 'noise';

const measurementSchema = v.object({
  /** The conversations that passed, in each of the identical runs. */
  passed: v.array(wholeCount),
  /** Scenarios whose conversations differed between runs, by what differed first. */
  moved: v.object({ agent: wholeCount, user: wholeCount, tools: wholeCount, verdict: wholeCount }),
  flaky: v.array(v.object({ id: v.string(), passed: v.array(wholeCount) })),
});

const floorSchema = v.object({
  ...measuredEntries,
  /** The suite's digest without tags, where it has any. */
  suite_identity: v.optional(v.string()),
  scenarios: wholeCount,
  replayed: measurementSchema,
  /** Absent when no model plays or judges, and after `--replay`. */
  fresh: v.optional(measurementSchema),
});

export type NoiseMeasurement = v.InferOutput<typeof measurementSchema>;
export type NoiseFloor = v.InferOutput<typeof floorSchema> & { file: string };

export function readNoiseFloors(root: string): NoiseFloor[] {
  const folder = join(root, NOISE_FOLDER);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^[^.].*\.json$/.test(name)) : [];
  return names.sort().map((name) => {
    const file = join(folder, name);
    return { ...readCommitted(file, NOISE_FORMAT, floorSchema), file };
  });
}

export function checkNoiseFile(file: string): void {
  checkCommittedFile(file, NOISE_FORMAT);
}

export function writeNoiseFloor({ file, ...content }: NoiseFloor): void {
  writeCommitted(file, NOISE_FORMAT, content);
}

/** The highest pass count minus the lowest, in conversations. */
export function computeSpread({ passed, flaky }: NoiseMeasurement): number {
  const totals = passed.map((_, run) => sum(flaky, (scenario) => scenario.passed[run] ?? 0));
  return Math.max(0, Math.max(...totals) - Math.min(...totals));
}
