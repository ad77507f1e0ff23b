import type { StoredRun } from '../../store/stored-run.ts';
import { criterionNamed, DEFAULT_STANDARDS, REALISM, type Standards } from '../metrics/criterion.ts';
import { type Calibration, computeCalibration } from './calibration.ts';
import { labelsByItem } from './label-store.ts';
import { computeRealism, type Realism } from './realism.ts';
import { type LabelSample, readSamples, type Scope, scopeName } from './sample-store.ts';
import { scopeOf } from './scope.ts';

interface Coverage extends Pick<Scope, 'covers'> {
  /** Whether the labels hold for the run in question. Absent when there is no run. */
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

/** What all of a project's labels say, with those that hold for the run first. It needs no run. */
export function labelStatus(root: string, options: StatusOptions = {}): LabelStatus {
  const { run, standards = DEFAULT_STANDARDS } = options;
  const all = readSamples(root);
  const known = [...new Set([REALISM, 'passed', 'goal', ...all.map((sample) => sample.criterion)])];
  const criterion = options.criterion && criterionNamed(options.criterion, known);
  const byScope = new Map<string, [LabelSample, ...LabelSample[]]>();
  for (const sample of all.filter((sample) => !criterion || sample.criterion === criterion)) {
    if (!byScope.get(scopeName(sample))?.push(sample)) byScope.set(scopeName(sample), [sample]);
  }
  const labels = labelsByItem(root);
  const status: LabelStatus = { runId: run?.id, realism: [], calibrations: [] };
  for (const [name, samples] of byScope) {
    const [first] = samples;
    const coversRun = run && scopeName(scopeOf(run, first.criterion)) === name;
    const coverage = { covers: first.covers, coversRun };
    const add = coversRun ? 'unshift' : 'push';
    if (first.criterion === REALISM) {
      status.realism[add]({
        ...computeRealism(first, labels, standards.minimumRealism, coversRun ? run : undefined),
        ...coverage,
      });
    } else {
      const calibration = computeCalibration(samples, labels, standards.minimumKappa, coversRun ? run : undefined);
      status.calibrations[add]({ ...calibration, ...coverage });
    }
  }
  return status;
}
