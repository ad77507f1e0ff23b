import { InputError } from '../../base/errors.ts';
import { compareRuns } from '../../evidence/comparison/compare.ts';
import { type Floor, floorOn, storedFloors } from '../../evidence/comparison/floor.ts';
import { missedRecordings } from '../../evidence/comparison/verdict.ts';
import { type GateReport, gateRun } from '../../evidence/gate/gate.ts';
import { readStandards } from '../../evidence/gate/read-release.ts';
import { realismOf } from '../../evidence/realism.ts';
import { type RunReport, reportOn } from '../../evidence/run-report.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import type { Shelf } from './shelf.ts';

export interface Overview {
  report: RunReport;
  noiseFloor?: Floor;
  missRate?: number | null;
  /** By the minimum in the release file. */
  isUserValidated?: boolean;
  /** Absent when the project has no release file, or the run cannot be gated. */
  gate?: GateReport;
  /** Why a part is missing. A damaged file beside a run must not hide the run. */
  problems: string[];
}

/** `base` is what the gate's rules compare with, in place of the release file's own. */
export async function overviewOf(shelf: Shelf, run: StoredRun, base?: string): Promise<Overview> {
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
  const isMeasurement = !manifest.purpose && !manifest.selection?.by_outcome;
  const baseline = base === undefined ? undefined : shelf.base(base);
  return {
    report: reportOn(run),
    noiseFloor: await attempt(() =>
      floorOn(storedFloors(root, [manifest]), [...run.scenarios().keys()], run.results().some(missedRecordings)),
    ),
    // A comparison of no scenarios gives the rate that `compare` prints, and costs next to nothing.
    missRate: await attempt(() => (isMeasurement ? compareRuns(run, run, { only: () => false }).missRate : null)),
    isUserValidated: await attempt(
      async () => manifest.simulated_user && realismOf(run, (await readStandards(root)).minimumRealism).validated,
    ),
    gate: await attempt(() => (shelf.hasRelease() ? gateRun(run, { baseline }) : undefined)),
    problems: [...problems],
  };
}
