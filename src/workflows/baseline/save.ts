import { compareText } from '../../base/text.ts';
import { sideOf } from '../../evidence/comparison/side.ts';
import { talliesOf } from '../../evidence/completion.ts';
import type { Project } from '../../project/project.ts';
import { runSuite } from '../../run/execute.ts';
import type { RunOptions } from '../../run/options.ts';
import type { Tally } from '../../stats/rate.ts';
import { type Baseline, type BaselineOutcome, checkReplaceable, writeBaseline } from '../../store/baseline.ts';
import type { Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { committedFile } from '../committed-file.ts';
import { confirmPasses } from './confirm.ts';
import { type RunMaker, rerunsOf } from './rerun.ts';

export interface SaveOptions extends RunOptions {
  /** The default is baselines/SYSTEM.json. */
  file?: string;
}

export function baselineFile(project: Project, options: SaveOptions): string {
  return options.file ?? committedFile(project, 'baselines', options);
}

/**
 * Saves a run of the project's agent as it is now. Scenarios that passed are first rerun to see whether they are
 * steady, unless `replicates` says how often to play them. Undefined, with no file touched, if anything is incomplete.
 */
export async function saveBaseline(
  project: Project,
  run: StoredRun,
  options: SaveOptions = {},
  makeRun: RunMaker = (adjusted) => runSuite(project, adjusted),
): Promise<Baseline | undefined> {
  const file = baselineFile(project, { ...options, resume: run });
  checkReplaceable(file);
  const { status, suite_digest, replicates, system, instrument, scenarios } = sideOf(run);
  if (status !== 'complete') return undefined;
  const reruns =
    options.replicates === undefined
      ? await confirmPasses(talliesOf(run.results()), rerunsOf(run, options, makeRun))
      : new Map<string, Tally>();
  if (!reruns) return undefined;
  const baseline: Baseline = {
    file,
    suite_digest,
    replicates,
    system: { name: system.name, digest: system.digest },
    instrument,
    scenarios: [...scenarios]
      .sort(([a], [b]) => compareText(a, b))
      .map(([id, { digest, ownClock, results }]) => ({
        id,
        digest,
        own_clock: ownClock || undefined,
        outcomes: outcomesOf(results),
        reruns: reruns.get(id),
      })),
  };
  writeBaseline(baseline);
  return baseline;
}

function outcomesOf(results: readonly Result[]): BaselineOutcome[] {
  const alike = new Map<string, BaselineOutcome>();
  for (const outcome of results.map(outcomeOf)) {
    const key = JSON.stringify(outcome);
    alike.set(key, { ...outcome, count: (alike.get(key)?.count ?? 0) + 1 });
  }
  return [...alike].sort(([a], [b]) => compareText(b, a)).map(([, outcome]) => outcome);
}

function outcomeOf({ ending, verdict }: Result): BaselineOutcome {
  const passed = verdict?.passed === true;
  const goal = verdict?.goal.outcome;
  const checks: BaselineOutcome['checks'] = {};
  for (const { id, outcome } of verdict?.checks ?? []) checks[outcome] = [...(checks[outcome] ?? []), id];
  return {
    count: 1,
    passed,
    ending,
    goal: goal === (passed ? 'pass' : 'fail') ? undefined : goal,
    checks: verdict?.checks.length ? checks : undefined,
  };
}
