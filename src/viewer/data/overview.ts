import type { NextStep } from '../../command/command.ts';
import { computeMissRate, type Floor, floorOn, missedRecordings, storedFloors } from '../../features/compare/index.ts';
import {
  agentChanges,
  baselineFor,
  decideRelease,
  type GateReport,
  loadRelease,
  readStandards,
} from '../../features/gate/index.ts';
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
import { askCli, findProject } from './ask-cli.ts';
import type { RunCache } from './run-cache.ts';

export interface Overview {
  report: RunReport;
  /** `system` is the agent that it was measured on. */
  noiseFloor?: Floor & { system: string };
  /** Some floor is stored, if perhaps for another setup. */
  hasFloors?: boolean;
  missRate?: number | null;
  /** This and `standing` use the minimums in the release file, as the gate does. */
  isUserValidated?: boolean;
  /** The status of the report's first calibration. */
  standing?: CalibrationStatus;
  /** Absent when the project has no release file, or the run cannot be gated. */
  gate?: GateReport;
  /** Why a project that has a release file has no decision. */
  gateProblem?: string;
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
  const gate = await attempt(() => (cache.hasRelease() ? decideGate(cache, run, base) : undefined));
  const [gateProblem] = problems;
  return {
    report,
    ...(await attempt(() => readFloor(run))),
    missRate: computeMissRate({ run }),
    ...(await attempt(() => readLabelStatus(run, report))),
    gate,
    gateProblem,
    problems: [...problems],
  };
}

/** What a run lacks, and what would finish it. */
export function readUnfinished(run: StoredRun): (UnfinishedRun & { steps: NextStep[] }) | null {
  const { status } = run.manifest;
  const unfinished = status !== 'complete' && describeUnfinished(summarize(run));
  return unfinished ? { ...unfinished, steps: status === 'running' ? [] : stepsToFinish(run) } : null;
}

/** The agent's own floor. Failing that, the one that a comparison with another version of it would go by. */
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

/** Decides as `sparring gate` does. `base` replaces the release file's own baseline. */
async function decideGate(cache: RunCache, run: StoredRun, base?: string): Promise<GateReport> {
  const release = await loadRelease(run.root);
  const baseline = baselineFor(run.root, release, base && cache.base(base));
  const project = findProject(cache);
  const report = decideRelease(run, release, baseline, project ? await agentChanges(run) : []);
  // A change to the project can only overturn a PASS, so its code is not run for any other decision.
  if (!project || report.decision !== 'PASS') return report;
  const against = base ? ['--baseline', cache.baselines().get(base) ?? base] : [];
  const outdated = await askCli<GateReport>(cache, ['gate'], [run.id, ...against]).then(
    ({ outdated }) => outdated,
    () => ['it could not be checked (sparring gate says why)'],
  );
  return outdated.length > 0 ? decideRelease(run, release, baseline, outdated) : report;
}
