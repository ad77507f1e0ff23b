import type { Cassette } from '../cassette/cassette.ts';
import { Recorder } from '../cassette/recorder.ts';
import type { UsageTracker } from '../cassette/usage-tracker.ts';
import type { AdaptiveLimiter } from '../net/limiter.ts';
import type { ConversationRecord } from '../record/record.ts';
import { mergeReported } from '../record/reported-models.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { Assessment } from '../store/result.ts';
import { outageIn, waitAskedBy } from '../tools/infrastructure.ts';
import { NeedsLiveTools } from '../tools/world.ts';
import { sleep } from '../util/async.ts';
import { Fault } from '../util/fault.ts';
import { type Attempted, attempt } from './attempt.ts';
import type { RunControls } from './options.ts';
import type { RunPlan } from './plan.ts';
import type { DroppedTries, DroppedTry } from './scoring/dropped-tries.ts';

/** Waits before starting a conversation again, after the agent's infrastructure failed. */
const BACKOFF_MS = [100, 200, 400, 800, 1600, 3200, 3200];

/** One conversation to be had. */
export interface Job {
  scenario: Scenario;
  replicate: number;
  /** What an unfinished run stored for it. With a record, only the verdict is missing. */
  earlier?: Assessment & { record?: ConversationRecord };
}

export interface JobOutcome {
  record: ConversationRecord;
  assessment: Assessment;
  /** A failure of ours that left it unscored. */
  fault?: Fault;
  dropped?: DroppedTry[];
}

export interface JobContext extends Pick<RunControls, 'onEvent'> {
  /** These two outlive a try. */
  usageTracker: UsageTracker;
  dropped: DroppedTries;
  cassette: Cassette;
  limiter: AdaptiveLimiter;
  /** Its reason is a `Fault`. */
  signal: AbortSignal;
}

/** Has a conversation, starting again where that is not the agent's fault, and scores it. */
export async function runJob(plan: RunPlan, job: Job, context: JobContext): Promise<JobOutcome> {
  const { scenario, earlier } = job;
  const { usageTracker, dropped, signal } = context;
  // A record whose credentials cannot be put back would be scored on their placeholders.
  const whole = earlier?.record?.withheld ? undefined : earlier?.record;
  const { record, failure, recorder } = whole
    ? { record: whole, recorder: recorderAfter(whole, scenario, plan, context.cassette, usageTracker) }
    : await runWithRetries(plan, job, context);
  const { verdict, fault } = await plan.scorer.score({
    scenario,
    record,
    recorder,
    retryUndecided: Boolean(earlier),
    signal,
  });
  // A merge left two replies to one call, and the later recordings may follow the other. A failure stands.
  if (usageTracker.branches.advance() && verdict.passed !== false) {
    dropped.add(record);
    return runJob(plan, job, context);
  }
  const recordings = [...new Set([...(record.recordings ?? []), ...recorder.keys])];
  const kept = whole && earlier;
  return {
    record: { ...record, error: fault?.message ?? (kept ? undefined : record.error), recordings },
    assessment: {
      verdict,
      usage: usageTracker.usage,
      reported_models: mergeReported(kept?.reported_models, usageTracker.reported),
      saved: { ...kept?.saved, ...recorder.saved },
      cassette: { ...kept?.cassette, ...recorder.counts },
    },
    fault: failure?.error instanceof Fault ? failure.error : fault,
  };
}

/** A player that has heard a whole stored conversation, so that its keys are those of the live one. */
export function recorderAfter(
  record: ConversationRecord,
  scenario: Scenario,
  { project }: Pick<RunPlan, 'project'>,
  cassette: Cassette,
  usageTracker: UsageTracker,
): Recorder {
  const recorder = new Recorder(cassette, project.masks, usageTracker);
  recorder.begin(scenario, { ...scenario.facts, ...record.facts }, { ...scenario.context, ...record.context });
  for (const event of record.events) recorder.onEvent(event);
  return recorder;
}

async function runWithRetries(
  plan: RunPlan,
  { scenario, replicate }: Job,
  { usageTracker, cassette, dropped, limiter, signal, onEvent }: JobContext,
): Promise<Attempted & { recorder: Recorder }> {
  const waits = BACKOFF_MS.values();
  let liveTools = false;
  while (true) {
    // When the run is cut off, the attempt itself ends at once and says so.
    const permit = await limiter.acquire(signal).catch(() => undefined);
    const recorder = new Recorder(cassette, plan.project.masks, usageTracker);
    const attempted = await attempt(plan, { scenario, replicate, recorder, usageTracker, liveTools, signal, onEvent });
    const error = attempted.failure?.error;
    const outage = attempted.record.ending === 'infrastructure_error' && !(error instanceof Fault) && outageIn(error);
    const isBusy = outage === 'transient';
    if (isBusy) permit?.throttled(0);
    else permit?.served();

    if (error instanceof NeedsLiveTools && !liveTools) {
      liveTools = true;
      dropped.add(attempted.record);
      continue;
    }
    if (outage === 'quota') return { ...attempted, failure: { error: quotaFault(attempted.record) }, recorder };
    const wait = isBusy ? waits.next().value : undefined;
    if (wait === undefined || dropped.hasCriticalBreach(attempted.record)) return { ...attempted, recorder };
    dropped.add(attempted.record);
    await sleep((waitAskedBy(error) ?? 0) + wait * (0.5 + Math.random()), signal).catch(() => undefined);
  }
}

function quotaFault({ error }: ConversationRecord): Fault {
  const message = `A service that the agent needs has no quota left (${error}). Add credit, or wait until it is renewed. Then resume the run.`;
  return new Fault('infrastructure_error', message, { halts: 'unavailable' });
}
