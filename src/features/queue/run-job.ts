import { Cassette } from '../../cassette/cassette.ts';
import type { Recording } from '../../cassette/recording.ts';
import { memoryStore } from '../../cassette/store.ts';
import type { JobOutcome } from '../../engine/run-job.ts';
import type { AdaptiveLimiter } from '../../net/limiter.ts';
import { addTo, addUsage, noUsage } from '../../record/usage.ts';
import { withoutSecrets } from '../../redact/secrets.ts';
import type { BudgetGuard } from '../../run/budget/guard.ts';
import { type JobBatch, runLocally } from '../../run/executor.ts';
import type { LoadedRun } from '../../run/load-agent.ts';
import { watchReads } from '../../run/sources/sources.ts';
import { RunStopper } from '../../run/stopper.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { RunMasks } from '../../store/run-masks.ts';
import type { DataRead } from '../../store/sources.ts';
import { messageOf } from '../../util/errors.ts';
import type { JobProgress, QueueJob } from './protocol.ts';
import type { QueueState } from './state.ts';

const LOST = new Error('The scenario is no longer with this worker.');

export interface QueueJobContext {
  loaded: LoadedRun;
  guard?: BudgetGuard;
  queueState: QueueState;
  limiter: AdaptiveLimiter;
  signal: AbortSignal;
  onConversation(): void;
}

/** Runs what is left of a job, and sends each reply back as it comes. False if it was cut off. */
export async function runQueueJob(
  context: QueueJobContext,
  queueJob: QueueJob,
  scenario: Scenario,
  token: string,
): Promise<boolean> {
  const { loaded, guard, queueState, limiter } = context;
  guard?.learn(queueJob.callCosts ?? {});
  const progress = await queueState.take(scenario.id, token);
  if (!progress) return false;
  const finished = progress.flatMap((message) => (message.type === 'outcome' ? message.outcome.record : []));
  const inherited = progress.flatMap((message) => (message.type === 'recording' ? message.recording : []));
  // A conversation that an earlier session stored, even unscored, has its cost with it.
  const unstored = new Set<unknown>(queueJob.jobs.flatMap(({ replicate, earlier }) => (earlier ? [] : replicate)));
  const leftOver = queueJob.recovered.filter(({ replicate }) => unstored.has(replicate));
  const unbilled = new Map([...leftOver, ...inherited].map((recording) => [recording.key, recording]));
  for (const key of finished.flatMap(({ recordings = [] }) => recordings)) unbilled.delete(key);
  const done = new Set(finished.map(({ replicate }) => replicate));
  const jobs = queueJob.jobs.filter(({ replicate }) => !done.has(replicate)).map((job) => ({ ...job, scenario }));

  const stopper = new RunStopper(context.signal);
  const sent: Promise<void>[] = [];
  const cutOff = (): void => stopper.abort(LOST);
  const send = (message: JobProgress): void =>
    void sent.push(queueState.post(message, token).then((isAccepted) => (isAccepted ? undefined : cutOff()), cutOff));
  // The coordinator's recordings take the place of this machine's cassette, which is neither read nor written.
  const cassette = new Cassette(scenario.id, {
    store: memoryStore(() => queueJob.stored),
    mode: loaded.spec.cassettes,
    recovered: [...queueJob.recovered, ...inherited],
    onRecord: (recording) => send({ type: 'recording', scenario: scenario.id, recording }),
  });

  const reads: DataRead[] = [];
  const stopWatching = watchReads(loaded.project, loaded.agent, (read) => reads.push(read));

  function store(outcome: JobOutcome): void {
    // The next worker runs it again, from the replies that were sent.
    if (stopper.signal.aborted) return;
    billInherited(outcome, unbilled, cassette);
    const { record, assessment, fault } = outcome;
    // This machine's keys are unknown to the coordinator, which could not remove them.
    const masks = new RunMasks(loaded.run.personal_fields);
    masks.learn([scenario.facts, scenario.context], scenario.id);
    const masked = {
      record: masks.storedRecord(record),
      assessment: { ...assessment, verdict: masks.shownResult({ ...assessment, scenario: scenario.id }).verdict },
      dropped: outcome.dropped?.map((dropped) => ({
        record: masks.storedRecord(dropped.record),
        verdict: masks.shownResult({ verdict: dropped.verdict, scenario: scenario.id }).verdict,
      })),
      reads: reads.splice(0),
      fault: fault && { ending: fault.ending, message: masks.shown(fault.message, scenario.id), halts: fault.halts },
    };
    send({
      type: 'outcome',
      scenario: scenario.id,
      outcome: JSON.parse(JSON.stringify(masked)),
      callCosts: guard?.callCosts,
    });
    context.onConversation();
    // The coordinator stops the run when it reads this outcome, so the job's other conversations need not start.
    if (fault?.halts) stopper.stop ??= { status: 'incomplete', reason: fault.message };
  }

  const cache: JobBatch['cache'] = { use: (_scenario, work) => work(cassette) };
  await runLocally(loaded, { jobs, cache, stopper, store }, limiter).finally(stopWatching);
  await Promise.all(sent);
  stopper.release();
  if (stopper.error !== undefined && stopper.error !== LOST) throw new Error(withoutSecrets(messageOf(stopper.error)));
  return !stopper.signal.aborted;
}

/** Replies that an earlier worker got were replayed here, but this run paid for them. */
function billInherited({ record, assessment }: JobOutcome, unbilled: Map<string, Recording>, cassette: Cassette): void {
  const { usage = {}, saved = {}, cassette: counts = {} } = assessment;
  for (const key of record.recordings ?? []) {
    const recording = unbilled.get(key);
    const count = recording && counts[recording.kind];
    // One that was made again has been counted already.
    if (!recording || !count || cassette.find(key) !== recording) continue;
    unbilled.delete(key);
    const { kind, setup, usage: cost } = recording;
    count.hits--;
    count[cassette.isStale(kind, setup) ? 'stale' : 'misses']++;
    if (kind === 'tools' || !cost) continue;
    addUsage(usage, kind, cost);
    const left = addTo(saved[kind] ?? noUsage(), cost, -1);
    if (left.calls <= 0) delete saved[kind];
  }
}
