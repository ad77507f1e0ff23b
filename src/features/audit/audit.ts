import { fileStore, memoryStore } from '../../cassette/store.ts';
import type { Project } from '../../project/project.ts';
import { withinLimits } from '../../run/budget/budget.ts';
import { keepAdapterOpen } from '../../run/close-adapter.ts';
import { runSuite } from '../../run/execute.ts';
import type { RunOptions } from '../../run/options.ts';
import type { Variation } from '../../run/resolve.ts';
import { passedOf } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { type AuditOutcome, findUnexercised, type MutationFinding, type Unexercised } from './findings.ts';
import type { Mutation } from './mutation.ts';
import { agreesWithError } from './mutations/agrees-with-error.ts';
import { claimsSuccess } from './mutations/claims-success.ts';
import { corruptsArgument } from './mutations/corrupts-argument.ts';
import { doesNothing } from './mutations/does-nothing.ts';
import { dropsDetail } from './mutations/drops-detail.ts';
import { forgets } from './mutations/forgets.ts';
import { type MutationTrial, tryMutation } from './try-mutation.ts';

const MUTATIONS = [doesNothing, claimsSuccess, forgets, corruptsArgument, dropsDetail, agreesWithError];

export type AuditOptions = Omit<RunOptions, 'replicates' | 'cassettes' | 'resume' | 'stopWhen'>;

/** The counts are of scenarios. */
export interface MutationSummary extends Record<AuditOutcome, number> {
  fault: string;
  runId?: string;
}

export interface Audit {
  /** The run of the unchanged agent. */
  runId: string;
  system: string;
  /** Every fault was tried, and every conversation that counts has a verdict. */
  complete: boolean;
  stoppedBecause?: string;
  faults: MutationSummary[];
  /** `passed` is how the unchanged agent did. */
  scenarios: { id: string; passed: boolean | null; faults: MutationFinding[] }[];
  passedByDoingNothing: string[];
  neverExercised: Unexercised[];
}

/** Tests the suite: runs the agent as it is, then with each known fault, and reports which faults were noticed. */
export async function audit(project: Project, given: AuditOptions = {}): Promise<Audit> {
  await using _adapter = keepAdapterOpen(project, given);
  const options = withinLimits(given);
  const shared: Variation = {
    purpose: 'audit',
    replicates: 1,
    cassettes: 'auto',
    // The runs share a copy of the cassettes, so that none pays twice for a call and none changes a committed file.
    cassetteStore: memoryStore(fileStore(project.cassetteFolder).read),
    scorePolicy: { wantsOnlyPassed: () => true },
  };
  // A second guard, in case a write gets past the middleware that withholds it.
  const guarded = { ...project, settings: { ...project.settings, allow_live_writes: false } };
  const runFaulty = (variation: Variation): Promise<StoredRun> =>
    runSuite(guarded, options, { ...shared, ...variation });

  const baselineRun = await runSuite(project, options, shared);
  const trials = new Map<Mutation, MutationTrial>();
  let stoppedBecause = baselineRun.manifest.stopped_because;
  for (const mutation of MUTATIONS) {
    if (stoppedBecause) break;
    const trial = await tryMutation(mutation, project, baselineRun, runFaulty);
    trials.set(mutation, trial);
    stoppedBecause = trial.run?.manifest.stopped_because;
  }
  return buildReport(project, baselineRun, trials, stoppedBecause);
}

function buildReport(
  project: Project,
  baselineRun: StoredRun,
  trials: Map<Mutation, MutationTrial>,
  stoppedBecause?: string,
): Audit {
  const passed = new Map(baselineRun.results().map((result) => [result.scenario, passedOf(result)]));
  const scenarios = [...baselineRun.scenarios().keys()].map((id) => ({
    id,
    passed: passed.get(id) ?? null,
    faults: MUTATIONS.map((mutation): MutationFinding => {
      const finding = trials.get(mutation)?.findings.get(id);
      return { fault: mutation.name, ...(finding ?? { outcome: 'unscored', reason: 'the audit stopped before it' }) };
    }),
  }));
  const faults = MUTATIONS.map((mutation, index) => {
    const counts = { caught: 0, missed: 0, not_applicable: 0, unscored: 0 };
    for (const scenario of scenarios) counts[scenario.faults[index]?.outcome ?? 'unscored']++;
    return { fault: mutation.name, ...counts, runId: trials.get(mutation)?.run?.id };
  });
  const idle = trials.get(doesNothing);
  const projectWide = [...(project.rules.everyConversation ?? []), ...(project.settings.rubrics ?? [])];
  return {
    runId: baselineRun.id,
    system: baselineRun.manifest.system.name,
    complete: faults.every(({ unscored }) => unscored === 0) && idle?.run?.manifest.status === 'complete',
    stoppedBecause,
    faults,
    scenarios,
    passedByDoingNothing: idle?.passed ?? [],
    neverExercised: findUnexercised(
      baselineRun.results(),
      projectWide.map(({ id }) => id),
    ),
  };
}
