import type { StoredRun } from '../../store/stored-run.ts';
import { counted } from '../../util/text.ts';
import { REALISM, USUAL_SAMPLE } from '../metrics/index.ts';
import { MIN_LABELS } from './calibration.ts';
import { countCandidates } from './draw-sample.ts';
import { computeRealism, isTooUnrealistic } from './realism.ts';
import type { LabelSample } from './samples.ts';
import type { Ratings } from './settlements.ts';

export interface SampleSize {
  /** 0 until a sample is drawn. */
  sampled: number;
  /** A smaller sample cannot satisfy the gate, whatever is answered from here on. */
  needed: number;
  /** The most that the run can give. */
  available: number;
  /** The size to offer for the next draw. */
  suggested: number;
  /** Why the sample, or any that the run can give, is too small. */
  warning?: string;
}

/** The size to which a sample can grow. A part of a run cannot be sampled, so for it the suite's size stands in. */
export function countAvailable(run: StoredRun, criterion: string, sample?: LabelSample): number {
  const { selection, planned, suite_size } = run.manifest;
  const isPart = selection !== undefined || run.results().length < planned;
  return isPart && criterion === REALISM ? suite_size : countCandidates(run, criterion, sample);
}

export function assessSampleSize(
  run: StoredRun,
  criterion: string,
  sample: LabelSample | undefined,
  ratings: Ratings,
  minimumRealism: number,
): SampleSize {
  const realism =
    criterion === REALISM
      ? computeRealism(sample ?? { items: [], sizes: [] }, ratings, minimumRealism, run)
      : undefined;
  const sampled = realism?.sampled ?? sample?.items.length ?? 0;
  const needed = realism?.sampleNeeded ?? MIN_LABELS;
  const available = countAvailable(run, criterion, sample);
  const usual = USUAL_SAMPLE[realism ? 'realism' : 'calibration'];
  const suggested = Math.min(available, Math.max(needed, sampled < usual ? usual : sampled + usual));

  function warn(): string | undefined {
    if (sampled >= needed || (sampled === 0 && available >= needed)) return undefined;
    if (realism && isTooUnrealistic(realism)) {
      return `Too many were rated unrealistic: it would take a sample of ${needed}, and no further rejection. Improve the simulated user instead.`;
    }
    const takes = `It takes at least ${counted(needed, 'conversation')} to ${realism ? 'validate the simulated user' : 'calibrate a verdict'}`;
    if (available >= needed) return `${takes}, and the sample has ${sampled}.`;
    return `${takes}, and the run has only ${available} to sample. Add scenarios to the suite.`;
  }
  return { sampled, needed, available, suggested, warning: warn() };
}
