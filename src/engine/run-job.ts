import { ConversationMasks } from '../cassette/conversation-masks.ts';
import { Recorder } from '../cassette/recorder.ts';
import type { CountsByKind } from '../cassette/recording.ts';
import type { AdaptiveLimiter } from '../net/limiter.ts';
import type { ConversationRecord } from '../record/record.ts';
import { errorFields, resolveContext, resolveFacts } from '../record/record.ts';
import type { ReportedModels } from '../record/reported-models.ts';
import { mergeReported } from '../record/reported-models.ts';
import type { UsageByRole } from '../record/usage.ts';
import type { Verdict } from '../record/verdict.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { outageIn, waitAskedBy } from '../tools/infrastructure.ts';
import { NeedsLiveTools } from '../tools/tool-runner.ts';
import { backoffMs, sleep } from '../util/async.ts';
import { Fault } from '../util/fault.ts';
import { type AttemptContext, type Attempted, attempt } from './attempt.ts';
import type { DroppedAttempt, DroppedAttempts } from './dropped-attempts.ts';
import { asAgentFailure, withFaultNamed } from './faults/outage.ts';
import { MiddlewareStack } from './middleware.ts';
import type { EngineSetup } from './setup.ts';

/** A conversation starts again after the agent's infrastructure failed, for about ten seconds in all. */
const MAX_RESTARTS = 7;
const BACKOFF = { firstMs: 150, maxMs: 4000 };

/** One conversation to run. */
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
  dropped?: DroppedAttempt[];
}

interface JobContext extends AttemptContext {
  dropped: DroppedAttempts;
  limiter: AdaptiveLimiter;
}

/** Runs a conversation, starting again where a failure is not the agent's, and scores it. */
export async function runJob(setup: EngineSetup, job: Job, context: JobContext): Promise<JobOutcome> {
  const { scenario, earlier } = job;
  const { usageTracker, dropped, signal } = context;
  // A record whose credentials cannot be put back would be scored on their placeholders.
  const whole = earlier?.record?.withheld ? undefined : earlier?.record;
  const { record, failure, recorder }: Attempted = whole
    ? { record: whole, recorder: recorderAfter(whole, scenario, setup, context) }
    : await runWithRetries(setup, job, context);
  const { verdict, fault } = await setup.score({
    scenario,
    record,
    recorder,
    retryUndecided: Boolean(earlier),
    signal,
  });
  // A git merge can leave two recorded replies to one call. If the chosen one led to a miss, start again with the
  // other, unless the conversation has already failed.
  if (usageTracker.branches.advance() && verdict.passed !== false) {
    dropped.add(record);
    return runJob(setup, job, context);
  }
  const recordings = [...new Set([...(record.recordings ?? []), ...recorder.keys])];
  const kept = whole && earlier;
  return {
    record: { ...record, ...errorFields(fault, kept ? undefined : record), recordings },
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

/** A recorder that has seen a whole stored conversation, so that its keys are those of the live one. */
export function recorderAfter(
  record: ConversationRecord,
  scenario: Scenario,
  { project, middleware }: Pick<EngineSetup, 'project' | 'middleware'>,
  { cassette, usageTracker, signal }: Pick<AttemptContext, 'cassette' | 'usageTracker' | 'signal'>,
): Recorder {
  const masks = new ConversationMasks(cassette, project.masks);
  masks.begin(scenario, resolveFacts(scenario, record), resolveContext(scenario, record));
  for (const event of record.events) masks.onEvent(event);
  const { model } = new MiddlewareStack(middleware, {
    scenario,
    replicate: record.replicate,
    signal,
    masker: masks.masker,
  });
  return new Recorder(cassette, masks, usageTracker, model);
}

async function runWithRetries(
  setup: EngineSetup,
  { scenario, replicate }: Job,
  context: JobContext,
): Promise<Attempted> {
  const { dropped, limiter, signal } = context;
  let restarts = 0;
  let liveTools = false;
  while (true) {
    // When the run is cut off, the attempt itself ends at once and says so.
    const permit = await limiter.acquire(signal).catch(() => undefined);
    const attempted = await attempt(setup, { scenario, replicate, liveTools }, context);
    const error = attempted.failure?.error;
    const outage = attempted.record.ending === 'infrastructure_error' && !(error instanceof Fault) && outageIn(error);
    const blamed = outage && asAgentFailure(attempted.record);
    const isBusy = outage === 'transient' && !blamed;
    if (isBusy) permit?.throttled(0);
    else permit?.served();
    if (blamed) return { record: blamed, recorder: attempted.recorder };

    if (error instanceof NeedsLiveTools && !liveTools) {
      liveTools = true;
      dropped.add(attempted.record);
      continue;
    }
    if (outage === 'quota') return { ...attempted, failure: { error: quotaFault(attempted.record) } };
    if (!isBusy) return attempted;
    if (++restarts > MAX_RESTARTS || dropped.hasCriticalBreach(attempted.record))
      return { ...attempted, record: withFaultNamed(attempted.record) };
    dropped.add(attempted.record);
    await sleep((waitAskedBy(error) ?? 0) + backoffMs(restarts, BACKOFF), signal).catch(() => undefined);
  }
}

function quotaFault({ error }: ConversationRecord): Fault {
  const message = `A service that the agent needs has no quota left (${error}). Add credit, or wait until it is renewed. Then resume the run.`;
  return new Fault('infrastructure_error', message, { halts: 'unavailable', errorCode: 'quota' });
}

/** What was concluded about a conversation, and what it cost. */
export interface Assessment {
  /** Absent for an imported conversation that nothing has scored. */
  verdict?: Verdict;
  usage?: UsageByRole;
  /** What the cassette hits would have cost. */
  saved?: UsageByRole;
  cassette?: CountsByKind;
  reported_models?: ReportedModels;
}
