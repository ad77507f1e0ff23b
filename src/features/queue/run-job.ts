import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Cassette, type CassetteOptions } from '../../cassette/cassette.ts';
import { cassettePath, updateCassette } from '../../cassette/file.ts';
import type { Recording } from '../../cassette/recording.ts';
import type { JobOutcome } from '../../engine/run-job.ts';
import type { AdaptiveLimiter } from '../../net/limiter.ts';
import { addUsage, noUsage } from '../../record/usage.ts';
import { withoutSecrets } from '../../redact/secrets.ts';
import { type JobBatch, runLocally } from '../../run/executor.ts';
import type { RunPlan } from '../../run/plan.ts';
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
  plan: RunPlan;
  queueState: QueueState;
  limiter: AdaptiveLimiter;
  signal: AbortSignal;
  onConversation(): void;
}

/** Holds what is left of a ticket, and sends each reply back as it comes. False if it was cut off. */
export async function runQueueJob(
  holder: QueueJobContext,
  queueJob: QueueJob,
  scenario: Scenario,
  token: string,
): Promise<boolean> {
  const { plan, queueState, limiter } = holder;
  const progress = await queueState.take(scenario.id, token);
  if (!progress) return false;
  const finished = progress.flatMap((note) => (note.type === 'outcome' ? note.outcome.record : []));
  const inherited = progress.flatMap((note) => (note.type === 'recording' ? note.recording : []));
  // A conversation that an earlier session stored, even unscored, has its cost with it.
  const unstored = new Set<unknown>(queueJob.jobs.flatMap(({ replicate, earlier }) => (earlier ? [] : replicate)));
  const leftOver = queueJob.recovered.filter(({ replicate }) => unstored.has(replicate));
  const unbilled = new Map([...leftOver, ...inherited].map((recording) => [recording.key, recording]));
  for (const key of finished.flatMap(({ recordings = [] }) => recordings)) unbilled.delete(key);
  const done = new Set(finished.map(({ replicate }) => replicate));
  const jobs = queueJob.jobs.filter(({ replicate }) => !done.has(replicate)).map((job) => ({ ...job, scenario }));

  const stopper = new RunStopper(holder.signal);
  const sent: Promise<void>[] = [];
  const cutOff = (): void => stopper.abort(LOST);
  const send = (note: JobProgress): void =>
    void sent.push(queueState.post(note, token).then((isHeard) => (isHeard ? undefined : cutOff()), cutOff));
  const cassette = cassetteOf(queueJob, {
    mode: plan.run.cassette_mode,
    recovered: [...queueJob.recovered, ...inherited],
    onRecord: (recording) => send({ type: 'recording', scenario: scenario.id, recording }),
  });

  const reads: DataRead[] = [];
  const stopWatching = watchReads(plan.project, plan.agent, (read) => reads.push(read));

  function store(outcome: JobOutcome): void {
    // The next holder plays it again, from the replies that were sent.
    if (stopper.signal.aborted) return;
    usageTracker(outcome, unbilled, cassette);
    const { record, assessment, fault } = outcome;
    // This machine's keys are unknown to the coordinator, which could not remove them.
    const masks = new RunMasks(plan.run.personal_fields);
    masks.learn([scenario.facts, scenario.context], scenario.id);
    const said = {
      record: masks.storedRecord(record),
      assessment: { ...assessment, verdict: masks.shownResult({ ...assessment, scenario: scenario.id }).verdict },
      dropped: outcome.dropped?.map((dropped) => ({
        record: masks.storedRecord(dropped.record),
        verdict: masks.shownResult({ verdict: dropped.verdict, scenario: scenario.id }).verdict,
      })),
      reads: reads.splice(0),
      fault: fault && { ending: fault.ending, message: masks.shown(fault.message, scenario.id), halts: fault.halts },
    };
    send({ type: 'outcome', scenario: scenario.id, outcome: JSON.parse(JSON.stringify(said)) });
    holder.onConversation();
  }

  const cache: JobBatch['cache'] = { use: (_scenario, work) => work(cassette) };
  await runLocally(plan, { jobs, cache, stopper, controls: {}, store }, limiter).finally(stopWatching);
  await Promise.all(sent);
  stopper.release();
  if (stopper.error !== undefined && stopper.error !== LOST) throw new Error(withoutSecrets(messageOf(stopper.error)));
  return !stopper.signal.aborted;
}

/** The coordinator's cassette stands in for this machine's, which is neither read nor written. */
function cassetteOf({ scenario, stored }: QueueJob, options: Omit<CassetteOptions, 'folder'>): Cassette {
  const folder = mkdtempSync(join(tmpdir(), 'sparring-worker-'));
  try {
    if (stored.length > 0) updateCassette(cassettePath(folder, scenario), scenario, () => stored);
    return new Cassette(scenario, { ...options, folder });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Replies that an earlier holder got were replayed here, but this run paid for them. */
function usageTracker({ record, assessment }: JobOutcome, unbilled: Map<string, Recording>, cassette: Cassette): void {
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
    const left = saved[kind] ?? noUsage();
    for (const field of ['calls', 'input_tokens', 'output_tokens'] as const) left[field] -= cost[field];
    if (left.calls <= 0) delete saved[kind];
  }
}
