import { randomUUID } from 'node:crypto';
import type { Cassette } from '../cassette/cassette.ts';
import { ConversationMasks } from '../cassette/conversation-masks.ts';
import { Recorder } from '../cassette/recorder.ts';
import type { UsageTracker } from '../cassette/usage-tracker.ts';
import type { ConversationRecord, RecordEvent } from '../record/record.ts';
import { resolveContext } from '../record/record.ts';
import { sumUsage } from '../record/usage.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { buildScript } from '../scenario/script.ts';
import { elapsedMs, findVisit } from '../scenario/visits.ts';
import type { HookEnvironment } from '../tools/tool.ts';
import type { ToolRunner } from '../tools/tool-runner.ts';
import { onAbort } from '../util/async.ts';
import { Batcher } from '../util/batcher.ts';
import { messageOf } from '../util/errors.ts';
import { Fault } from '../util/fault.ts';
import { createConversation } from './create-conversation.ts';
import { usedSince } from './dropped-attempts.ts';
import { HookRunner } from './hook-runner.ts';
import { MiddlewareStack } from './middleware.ts';
import { MiddlewareClock } from './middleware-clock.ts';
import type { EngineSetup } from './setup.ts';
import type { Slot } from './slot.ts';
import { ConversationStatus, errorCodeFor } from './status.ts';
import { Transcript } from './transcript.ts';
import { TimeLimitError } from './turn-timer.ts';
import { withUserToolHint } from './user-turns.ts';
import { createWithdraw } from './withdraw.ts';

const endings = new Batcher();

/** What outlives one attempt at a conversation. */
export interface AttemptContext {
  cassette: Cassette;
  usageTracker: UsageTracker;
  slot: Slot;
  /** Its reason is a `Fault`. */
  signal: AbortSignal;
  onEvent?(event: RecordEvent, scenario: string): void;
}

export interface Attempted {
  record: ConversationRecord;
  /** Has seen the whole conversation, so it can make the keys of the judge's calls. */
  recorder: Recorder;
  /** What was thrown, if the conversation failed. */
  failure?: { error: unknown };
}

/** Runs one conversation from turn 1, with its hooks. Whatever the agent does, this gives a record. */
export async function attempt(
  setup: EngineSetup,
  { scenario, replicate, liveTools }: { scenario: Scenario; replicate: number; liveTools: boolean },
  { cassette, usageTracker, slot, signal, onEvent }: AttemptContext,
): Promise<Attempted> {
  const status = new ConversationStatus();
  const masks = new ConversationMasks(cassette, setup.project.masks);
  const { masker } = masks;
  const middleware = new MiddlewareStack(setup.middleware, { scenario, replicate, signal: status.signal, masker });
  const recorder = new Recorder(cassette, masks, usageTracker, middleware.model);
  const transcript = new Transcript(
    (event) => {
      masks.onEvent(event);
      onEvent?.(event, scenario.id);
    },
    (size) => {
      const excess = size.excess();
      if (excess) status.fail(excess);
      if (excess || !slot.hasRoomFor(size.total)) transcript.close();
    },
  );
  const now = scenario.now ?? setup.project.settings.now;
  const time = now ? Date.parse(now) : Date.now();
  const start: Omit<ConversationRecord, 'events' | 'ending'> = {
    scenario: scenario.id,
    replicate,
    id: randomUUID(),
    now,
  };
  const environment = (): HookEnvironment => ({
    id: scenario.id,
    replicate,
    conversationId: start.id,
    now: new Date(time + elapsedMs(scenario, transcript.visit)),
    context: structuredClone({ ...resolveContext(scenario, start), ...findVisit(scenario, transcript.visit)?.context }),
    signal: status.signal,
  });
  const hooks = new HookRunner(setup.project.hooks, environment, slot);
  const usedEarlier = sumUsage([usageTracker.usage.agent]);
  let timedOutMs: number | undefined;
  let answersWithoutUsage: number | undefined;
  let isOver = false;
  let slowCall: Fault | undefined;
  const late: RecordEvent[] = [];
  transcript.onLate = (events) => {
    if (slowCall) return;
    setup.onLateActs?.(scenario, { ...start, events: [...transcript.events, ...late] }, events);
    late.push(...events);
  };
  const withdraw = createWithdraw(setup, { scenario, id: start.id, transcript, status }, () => isOver);
  slot.own(status.signal);
  slot.fail = (error) => {
    if (!isOver) status.fail(error);
    return !isOver;
  };
  slot.recordSoFar = () => ({ ...start, events: transcript.events, ending: 'infrastructure_error' });
  slot.cleanUp = () =>
    hooks.teardown().catch((error: unknown) => setup.onWarning(`${scenario.id}: ${messageOf(error)}`));

  const ignoreAbort = onAbort(signal, () => status.fail(signal.reason));
  let release: (() => void) | undefined;
  try {
    signal.throwIfAborted();
    if (setup.adapter.reserve) release = await setup.adapter.reserve(scenario.id, status.signal);
    Object.assign(start, await hooks.setup());
    status.signal.throwIfAborted();
    const parts = { scenario, start, liveTools, recorder, usageTracker, middleware, status, transcript };
    const conversation = createConversation(setup, { ...parts, hooks, environment, withdraw });
    await slot
      .waitFor(async (reject) => {
        void status.failed.then(reject);
        await conversation.run().catch((error: unknown) => status.failOurs(error));
        await conversation.agent.close();
        // Node reports an unhandled rejection only once the promise callbacks have run out.
        await endings.wait();
      })
      .catch((error: unknown) => status.fail(error));
    conversation.agent.finish();
    timedOutMs = conversation.agent.timedOutMs;
    const { given, missing } = conversation.agent.usageReports;
    if (given > 0 && missing > 0) answersWithoutUsage = missing;
    const { failure } = status;
    slowCall =
      failure &&
      (MiddlewareClock.find(status.signal)?.explainFailure(failure.error, slot.seconds) ??
        slowToolFault(failure.error, conversation.toolRunner, slot.seconds));
  } catch (error) {
    status.failOurs(error);
  }
  isOver = true;
  ignoreAbort();
  const { ending = 'unanswered', failure } = slowCall
    ? { ending: slowCall.ending, failure: { error: slowCall } }
    : status;
  slot.timeout = findTimeout(failure?.error);
  await slot.cleanUp();
  release?.();

  const firstVisitTurns = transcript.userEvents.findLast(({ visit }) => !visit)?.turn ?? 0;
  const undelivered = [...buildScript(scenario).values()].filter(({ turn }) => turn > firstVisitTurns);
  const error = failure && masker.withoutCredentials(messageOf(failure.error));
  const record: ConversationRecord = {
    ...start,
    events: transcript.events,
    ending,
    error: error && ending === 'agent_error' ? withUserToolHint(error, scenario.user_tools) : error,
    error_code: failure && errorCodeFor(failure.error),
    undelivered: undelivered.length > 0 ? undelivered.map(({ turn, line }) => ({ turn, line })) : undefined,
    timed_out_ms: timedOutMs,
    answers_without_usage: answersWithoutUsage,
    tools_offered: transcript.toolsOffered,
    agent_usage: usedEarlier && usedSince(usedEarlier, usageTracker, recorder),
  };
  return { record, recorder, failure };
}

/** A turn that timed out waiting for a backend says nothing of the agent. */
function slowToolFault(error: unknown, toolRunner: ToolRunner, seconds: number): Fault | undefined {
  const name = error instanceof TimeLimitError && toolRunner.slowCalls.causeOfTimeout(error.startedAt, seconds * 1000);
  if (!name) return undefined;
  const message = `The agent did not answer within ${seconds} s (system.timeout_seconds), because one call to the tool ${name} took most of that.`;
  return new Fault('infrastructure_error', message, { cause: error, errorCode: 'timeout' });
}

function findTimeout(error: unknown): TimeLimitError | undefined {
  const cause = error instanceof Fault ? error.cause : error;
  return cause instanceof TimeLimitError ? cause : undefined;
}
