import { execFile } from 'node:child_process';
import { projectFileIn } from '../../config/project-file.ts';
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
import { type RunReport, reportOn } from '../../features/summary/index.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { builtFile } from '../page.ts';
import type { RunCache } from './run-cache.ts';

const MAX_GATE_MS = 60_000;

export interface Overview {
  report: RunReport;
  noiseFloor?: Floor;
  missRate?: number | null;
  /** This and `standing` use the minimums in the release file, as the gate does. */
  isUserValidated?: boolean;
  /** The status of the report's first calibration. */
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
    missRate: computeMissRate({ run }),
    ...(await attempt(() => readLabelStatus(run, report))),
    gate: await attempt(() => (cache.hasRelease() ? decideGate(cache, run, base) : undefined)),
    problems: [...problems],
  };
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
  const project = cache.projectFile ?? projectFileIn(run.root);
  const report = decideRelease(run, release, baseline, project ? await agentChanges(run) : []);
  // A change to the project can only overturn a PASS, so its code is not run for any other decision.
  if (!project || report.decision !== 'PASS') return report;
  const against = base ? ['--baseline', cache.baselines().get(base) ?? base] : [];
  const outdated = await outdatedByCli([run.id, '--project', project, ...against]);
  return outdated.length > 0 ? decideRelease(run, release, baseline, outdated) : report;
}

/** Runs in a child process, because the viewer outlives edits to the project and Node imports a module only once. */
function outdatedByCli(args: string[]): Promise<string[]> {
  const options = { timeout: MAX_GATE_MS, killSignal: 'SIGKILL', maxBuffer: Infinity } as const;
  return new Promise((resolve) => {
    execFile(process.execPath, [builtFile('cli.js'), 'gate', '--json', ...args], options, (_error, stdout) => {
      const unchecked = ['it could not be checked (sparring gate says why)'];
      try {
        resolve(JSON.parse(stdout).outdated ?? unchecked);
      } catch {
        resolve(unchecked);
      }
    });
  });
}
