import { CassetteCache } from '../cassette/cache.ts';
import type { Job } from '../engine/run-job.ts';
import type { Project } from '../project/project.ts';
import { describeMixedModels, mergeReported } from '../record/reported-models.ts';
import { privateValuesIn } from '../redact/private-values.ts';
import { RunWriter } from '../store/run-writer.ts';
import type { DataRead } from '../store/sources.ts';
import type { JournalLine, StoredRun } from '../store/stored-run.ts';
import { InputError, isSystemError, messageOf } from '../util/errors.ts';
import { Fault } from '../util/fault.ts';
import { inProject } from '../util/project-scope.ts';
import { runLocally } from './executor.ts';
import type { Progress, RunControls, RunOptions } from './options.ts';
import { planRun, type RunPlan } from './plan.ts';
import { addRecovered, checkResumable, recoveredRecordings, unfinished } from './resume.ts';
import { storeLateBreaches } from './scoring/late-acts.ts';
import { type OutcomeWithReads, watchReads } from './sources/sources.ts';
import { RunStopper } from './stopper.ts';

const WORKERS_PARTS = ['project', 'adapter', 'simulator', 'score'] as const;

/** Runs a project's suite and stores it. A run that could not finish is returned too, with its status. */
export async function runSuite(project: Project, options: RunOptions = {}): Promise<StoredRun> {
  const plan = await planRun(project, options);
  const adjusted = options.adjust?.(plan) ?? plan;
  const isChanged = adjusted.middleware.length > 0 || WORKERS_PARTS.some((part) => adjusted[part] !== plan[part]);
  if (plan.executor && isChanged) {
    throw new InputError(
      'Workers run the project as it is written, so they cannot keep a budget, middleware or a changed plan.',
    );
  }
  return execute(adjusted, options);
}

export function execute(plan: RunPlan, controls: RunControls = {}): Promise<StoredRun> {
  return inProject(plan.project.root, () => executeInProject(plan, controls));
}

async function executeInProject(plan: RunPlan, controls: RunControls): Promise<StoredRun> {
  const { project, entries, resume } = plan;
  if (resume) checkResumable(plan, resume);
  const all = jobsOf(plan);
  const jobs = resume ? unfinished(all, resume) : all;
  const writer = resume
    ? RunWriter.reopen(resume)
    : RunWriter.create(project.root, { ...plan.run, planned: all.length }, entries, project.rules.initialState);
  const recovered = recoveredRecordings(resume);
  const cache = new CassetteCache(
    jobs.map(({ scenario }) => scenario.id),
    {
      folder: project.cassetteFolder,
      mode: plan.run.cassette_mode,
      recovered,
      privateValues: privateValuesIn(project.rules.initialState, project.masks.personalFields),
      onRecord: (scenario, recording) => writer.journal({ scenario, recording }),
    },
  );
  const stopper = new RunStopper(controls.signal);
  let done = all.length - jobs.length;
  const progress = (): Progress => ({ planned: all.length, done, ...writer.totals });
  const abort = (error: unknown): void => stopper.abort(error);

  function guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      abort(error);
    }
  }

  function store(outcome: OutcomeWithReads): void {
    for (const read of outcome.reads ?? []) writer.addRead(read);
    for (const { record, verdict } of outcome.dropped ?? []) writer.add(record, { verdict });
    const result = writer.add(outcome.record, outcome.assessment);
    done++;
    stopper.onResult(outcome);
    controls.onResult?.(result, progress(), outcome.record);
    const stop = controls.stopWhen?.(result);
    stopper.stop ??= stop;
  }

  function recover(line: JournalLine): void {
    writer.journal(line);
    addRecovered(recovered, line);
  }

  // These two are called inside the user's own code, where an error of ours would be taken for the agent's.
  const addRead = (read: DataRead): void => guarded(() => writer.addRead(read));
  const onLateActs = storeLateBreaches(plan, ({ record, verdict }) => {
    if (!writer.manifest.finished) guarded(() => writer.add(record, { verdict }));
  });

  controls.onStart?.(writer.manifest, progress());
  const context = { id: writer.manifest.id, jobs, cache, stopper, controls, recovered, recover, store };
  const stopWatching = watchReads(project, plan.agent, addRead);
  await (plan.executor ?? runLocally)({ ...plan, onLateActs }, context).catch(abort);
  stopWatching();
  stopper.release();
  guarded(() => cache.close());
  try {
    await plan.adapter.close?.();
  } catch (error) {
    plan.onWarning(`The agent's adapter did not close: ${messageOf(error)}`);
  }

  const isWhole = writer.totals.scored === all.length && stopper.error === undefined;
  const stop = isWhole ? undefined : stopper.stop;
  const scenarios = new Map(entries.map((entry) => [entry.scenario.id, entry]));
  try {
    const run = writer.finish({ status: stop?.status, stopped_because: stop?.reason }, scenarios);
    const reported = mergeReported(run.manifest.reported_models, cache.reportedEarlier);
    for (const sentence of describeMixedModels(reported)) plan.onWarning(sentence);
    if (stopper.error === undefined) return run;
  } catch (error) {
    abort(error);
  }
  throw isSystemError(stopper.error) ? couldNotStore(stopper.error, writer.manifest.id) : stopper.error;
}

function couldNotStore(cause: Error, id: string): Fault {
  const advice = `What was stored before is whole. Once that is put right, go on with: sparring run --resume ${id}`;
  return new Fault('infrastructure_error', `The run could not be stored: ${cause.message}\n${advice}`, { cause });
}

/** A scenario's replicates are neighbours, so that its cassette is open only briefly. */
function jobsOf({ entries, run }: RunPlan): Job[] {
  const replicates = Array.from({ length: run.replicates }, (_, index) => (run.first_replicate ?? 0) + index);
  return entries.flatMap(({ scenario }) => replicates.map((replicate) => ({ scenario, replicate })));
}
