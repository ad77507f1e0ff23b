import { CassetteCache } from '../cassette/cache.ts';
import type { Job } from '../engine/run-job.ts';
import type { Project } from '../project/project.ts';
import { describeMixedModels, mergeReported } from '../record/reported-models.ts';
import { privateValuesIn } from '../redact/private-values.ts';
import { conversationKey } from '../store/result.ts';
import { RunWriter } from '../store/run-writer.ts';
import type { DataRead } from '../store/sources.ts';
import type { JournalLine, StoredRun } from '../store/stored-run.ts';
import { InputError, isSystemError } from '../util/errors.ts';
import { Fault } from '../util/fault.ts';
import { inProject } from '../util/project-scope.ts';
import { withinLimits } from './budget/budget.ts';
import { keepAdapterOpen } from './close-adapter.ts';
import { type Executor, localExecutor, type RunContext } from './executor.ts';
import { withAgent } from './load-agent.ts';
import type { Admit, Progress, RunOptions } from './options.ts';
import { type ResolvedRun, resolveRun, type Variation } from './resolve.ts';
import { addRecovered, checkResumable, recoveredRecordings, unfinished } from './resume.ts';
import { storeLateBreaches } from './scoring/late-acts.ts';
import { Withdrawals } from './scoring/withdrawals.ts';
import { type OutcomeWithReads, watchReads } from './sources/sources.ts';
import { RunStopper } from './stopper.ts';

/** Runs a project's suite and stores it. A run that could not finish is returned too, with its status. */
export async function runSuite(project: Project, options: RunOptions = {}, variation?: Variation): Promise<StoredRun> {
  await using _adapter = keepAdapterOpen(project, options);
  return await startRun(await resolveRun(project, options, variation), options);
}

/** Loads the agent and runs the conversations here, or hands them to `options.executor`. */
export async function startRun(resolved: ResolvedRun, given: RunOptions = {}): Promise<StoredRun> {
  const options = withinLimits(given);
  const { executor } = options;
  options.budget?.checkRun(resolved);
  if (!executor) return withAgent(resolved, (loaded) => execute(loaded, options, localExecutor(loaded)));
  if (resolved.middleware.length > 0 || options.adapter) {
    throw new InputError(
      'Workers run the project as it is written, so they cannot use middleware or an adapter in code.',
    );
  }
  return inProject(resolved.project.root, () => execute(resolved, options, executor));
}

/** Stores a run whose conversations `executor` runs. */
export async function execute(resolved: ResolvedRun, options: RunOptions, executor: Executor): Promise<StoredRun> {
  const { project, entries, resume } = resolved;
  if (resume) checkResumable(resolved, resume);
  const all = listJobs(resolved);
  const jobs = resume ? unfinished(all, resume) : all;
  const writer = resume
    ? RunWriter.reopen(resume)
    : RunWriter.create(project.root, { ...resolved.run, planned: all.length }, entries, project.rules.initialState);
  const recovered = recoveredRecordings(resume);
  const cache = new CassetteCache(
    jobs.map(({ scenario }) => scenario.id),
    {
      store: resolved.cassetteStore,
      mode: resolved.spec.cassettes,
      recovered,
      privateValues: privateValuesIn(project.rules.initialState, project.masks.personalFields),
      onRecord: (scenario, recording) => writer.journal({ scenario, recording }),
      flush: () => writer.flush(),
    },
  );
  const stopper = new RunStopper(options.signal);
  const reservations = options.budget?.reservations.forRun(resolved);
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
    reservations?.release(conversationKey(result), result);
    options.onResult?.(result, progress(), outcome.record);
    const stop = options.stopWhen?.(result);
    stopper.stop ??= stop;
  }

  function recover(line: JournalLine): void {
    writer.journal(line);
    writer.flush();
    addRecovered(recovered, line);
  }

  // These two are called inside the user's own code, where an error of ours would be taken for the agent's.
  const addRead = (read: DataRead): void => guarded(() => writer.addRead(read));
  const onLateActs = storeLateBreaches(resolved, ({ record, verdict }) => {
    if (!writer.manifest.finished) guarded(() => writer.add(record, { verdict }));
  });
  const withdrawals = new Withdrawals(resolved);
  const context: RunContext = {
    id: writer.manifest.id,
    jobs,
    cache,
    stopper,
    admit: admitByBoth(options.admit, reservations?.admit),
    guard: options.budget?.guard,
    onTurn: reservations?.onTurn,
    onSetAside: reservations?.release,
    onEvent: options.onEvent,
    onLateActs,
    onWithdrawn: withdrawals.add,
    recovered,
    recover,
    store,
  };

  options.onStart?.(writer.manifest, progress());
  const stopWatching = watchReads(project, resolved.agent, addRead);
  await executor(resolved, context).catch(abort);
  guarded(() => withdrawals.store(writer));
  stopWatching();
  stopper.release();
  reservations?.releaseAll();
  guarded(() => cache.close());

  const isWhole = writer.totals.scored === all.length && stopper.error === undefined;
  const stop = isWhole ? undefined : stopper.stop;
  const scenarios = new Map(entries.map((entry) => [entry.scenario.id, entry]));
  try {
    const run = writer.finish({ status: stop?.status, stopped_because: stop?.reason }, scenarios);
    const reported = mergeReported(run.manifest.reported_models, cache.reportedEarlier);
    for (const sentence of describeMixedModels(reported)) resolved.onWarning(sentence);
    if (stopper.error === undefined) return run;
  } catch (error) {
    abort(error);
  }
  throw isSystemError(stopper.error) ? couldNotStore(stopper.error, writer.manifest.id) : stopper.error;
}

/** `second` is asked only once `first` has agreed, so the job starts whenever `second` admits it. */
function admitByBoth(first: Admit | undefined, second: Admit | undefined): Admit | undefined {
  if (!first || !second) return first ?? second;
  return (job, state) => {
    const admission = first(job, state);
    return admission === true ? second(job, state) : admission;
  };
}

function couldNotStore(cause: Error, id: string): Fault {
  const advice = `What was stored before is whole. Once that is put right, go on with: sparring run --resume ${id}`;
  return new Fault('infrastructure_error', `The run could not be stored: ${cause.message}\n${advice}`, { cause });
}

/** A scenario's replicates are neighbours, so that its cassette is open only briefly. */
function listJobs({ entries, spec: { replicates, firstReplicate = 0 } }: ResolvedRun): Job[] {
  const numbers = Array.from({ length: replicates }, (_, index) => firstReplicate + index);
  return entries.flatMap(({ scenario }) => numbers.map((replicate) => ({ scenario, replicate })));
}
