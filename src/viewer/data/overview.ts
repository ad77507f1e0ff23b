import { missRateOf } from '../../features/compare/compare.ts';
import { type Floor, floorOn, storedFloors } from '../../features/compare/floor.ts';
import { missedRecordings } from '../../features/compare/verdict.ts';
import type { GateReport } from '../../features/gate/gate.ts';
import { readStandards } from '../../features/gate/read-release.ts';
import { type CalibrationStatus, readCalibration } from '../../features/labels/calibration.ts';
import { realismOf } from '../../features/labels/realism.ts';
import { type RunReport, reportOn } from '../../features/summary/run-report.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { decideGate } from './gate.ts';
import type { RunCache } from './run-cache.ts';

export interface Overview {
  report: RunReport;
  noiseFloor?: Floor;
  missRate?: number | null;
  /** These two go by the minimums in the release file, as the gate does. */
  isUserValidated?: boolean;
  /** Of the report's first calibration. */
  standing?: CalibrationStatus;
  /** Absent when the project has no release file, or the run cannot be gated. */
  gate?: GateReport;
  /** Why a part is missing. A damaged file beside a run must not hide the run. */
  problems: string[];
}

/** `base` is what the gate's rules compare with, in place of the release file's own. */
export async function buildOverview(cache: RunCache, run: StoredRun, base?: string): Promise<Overview> {
  const problems = new Set<string>();
  async function attempt<Value>(work: () => Value | Promise<Value>): Promise<Value | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.add(error.message);
    }
  }
  const { manifest, root } = run;
  const report = reportOn(run);
  return {
    report,
    noiseFloor: await attempt(() =>
      floorOn(
        storedFloors(root, [{ ...manifest, run }]),
        [...run.scenarios().keys()],
        run.results().some(missedRecordings),
      ),
    ),
    missRate: missRateOf({ run }),
    ...(await attempt(() => standingsOf(run, report))),
    gate: await attempt(() => (cache.hasRelease() ? decideGate(cache, run, base) : undefined)),
    problems: [...problems],
  };
}

async function standingsOf(
  run: StoredRun,
  { trust }: RunReport,
): Promise<Pick<Overview, 'isUserValidated' | 'standing'>> {
  const { minimumRealism, minimumKappa } = await readStandards(run.root);
  const [first] = trust.calibrations;
  return {
    isUserValidated: trust.realism && realismOf(run, minimumRealism).validated,
    standing: first && readCalibration(run, first.criterion, minimumKappa)?.standing,
  };
}
