import type { NextStep } from '../../command/command.ts';
import { computeMissRate, type Floor, floorOn, missedRecordings, storedFloors } from '../../features/compare/index.ts';
import { readStandards } from '../../features/gate/index.ts';
import { type CalibrationStatus, readCalibration, realismOf } from '../../features/labels/index.ts';
import { readNoiseFloors } from '../../features/noise/index.ts';
import {
  describeUnfinished,
  type RunReport,
  reportOn,
  stepsToFinish,
  summarize,
  type UnfinishedRun,
} from '../../features/summary/index.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { type GateView, previewGate } from './gate.ts';
import type { RunCache } from './run-cache.ts';

export interface Overview {
  report: RunReport;
  /** `system` is the agent that it was measured on. */
  noiseFloor?: Floor & { system: string };
  /** Whether the project has any noise floor, for this setup or another. */
  hasFloors?: boolean;
  missRate?: number | null;
  /** This and `standing` use the minimums in the release file, as the gate does. */
  isUserValidated?: boolean;
  /** The status of the report's first calibration. */
  standing?: CalibrationStatus;
  gate: GateView;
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
  const report = reportOn(run);
  const gate = await previewGate(cache, run, base);
  return {
    report,
    ...(await attempt(() => readFloor(run))),
    missRate: computeMissRate({ run }),
    ...(await attempt(() => readLabelStatus(run, report))),
    gate,
    problems: [...problems].filter((problem) => problem !== gate.problem),
  };
}

/** What a run lacks, and what would finish it. */
export function readUnfinished(run: StoredRun): (UnfinishedRun & { steps: NextStep[] }) | null {
  const { status } = run.manifest;
  const unfinished = status !== 'complete' && describeUnfinished(summarize(run));
  return unfinished ? { ...unfinished, steps: status === 'running' ? [] : stepsToFinish(run) } : null;
}

/** The agent's own noise floor, or else one that was measured on another version with the same suite and setup. */
function readFloor(run: StoredRun): Pick<Overview, 'noiseFloor' | 'hasFloors'> {
  const stored = readNoiseFloors(run.root);
  const [ids, missed] = [[...run.scenarios().keys()], run.results().some(missedRecordings)];
  for (const system of [run.manifest.system, ...stored.map((floor) => floor.system)]) {
    const floor = floorOn(storedFloors(run.root, [{ ...run.manifest, system, run }]), ids, missed);
    if (floor) return { noiseFloor: { ...floor, system: system.name }, hasFloors: true };
  }
  return { hasFloors: stored.length > 0 };
}

async function readLabelStatus(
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
