import { groupBy } from '../../stats/clusters.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { criterionNamed, DEFAULT_STANDARDS, REALISM, type Standards } from '../metrics/index.ts';
import { type Calibration, computeCalibration } from './calibration.ts';
import { computeRealism, type Realism } from './realism.ts';
import { type LabelSample, readSamples, type Scope, scopeName } from './samples.ts';
import { findScope } from './scope.ts';
import { readRatings } from './settlements.ts';

interface Coverage extends Pick<Scope, 'covers'> {
  /** Whether the labels apply to the given run. Absent when there is no run. */
  coversRun?: boolean;
}

export interface LabelStatus {
  runId?: string;
  realism: (Realism & Coverage)[];
  calibrations: (Calibration & Coverage)[];
}

export interface StatusOptions {
  run?: StoredRun;
  criterion?: string;
  standards?: Standards;
}

/** What all of a project's labels say, with those that apply to the run first. It needs no run. */
export function labelStatus(root: string, options: StatusOptions = {}): LabelStatus {
  const { run, standards: { minimumRealism, minimumKappa } = DEFAULT_STANDARDS } = options;
  const all = readSamples(root);
  const known = [...new Set([REALISM, 'passed', 'goal', ...all.map((sample) => sample.criterion)])];
  const criterion = options.criterion && criterionNamed(options.criterion, known);
  const chosen = all.filter((sample) => !criterion || sample.criterion === criterion);
  const ratings = readRatings(root);
  const status: LabelStatus = { runId: run?.id, realism: [], calibrations: [] };
  for (const samples of groupBy(chosen, scopeName)) {
    const first = samples[0] as LabelSample;
    const coversRun = run && scopeName(findScope(run, first.criterion)) === scopeName(first);
    const coverage = { covers: first.covers, coversRun };
    const coveredRun = coversRun ? run : undefined;
    const add = coversRun ? 'unshift' : 'push';
    if (first.criterion === REALISM) {
      status.realism[add]({ ...computeRealism(first, ratings, minimumRealism, coveredRun), ...coverage });
    } else {
      status.calibrations[add]({ ...computeCalibration(samples, ratings, minimumKappa, coveredRun), ...coverage });
    }
  }
  return status;
}
