import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { withCase } from '../agent/case.ts';
import type { Recorder } from '../cassette/recorder.ts';
import type { UsageTracker } from '../cassette/usage-tracker.ts';
import { ConversationStatus } from '../engine/status.ts';
import { TimeLimitError } from '../engine/timeout.ts';
import { Transcript } from '../engine/transcript.ts';
import type { ConversationRecord, RecordEvent } from '../record/record.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { scriptOf } from '../scenario/script.ts';
import type { HookEnvironment } from '../tools/hooks.ts';
import type { ToolRunner } from '../tools/world.ts';
import { onAbort } from '../util/async.ts';
import { messageOf } from '../util/errors.ts';
import { Fault } from '../util/fault.ts';
import { createConversation } from './create-conversation.ts';
import { HookRunner } from './hook-runner.ts';
import type { RunPlan } from './plan.ts';
import { Slot } from './scheduler/slot.ts';

export interface Attempt {
  scenario: Scenario;
  replicate: number;
  recorder: Recorder;
  usageTracker: UsageTracker;
  /** Pass over the tools' recordings. */
  liveTools: boolean;
  /** Its reason is a `Fault`. */
  signal: AbortSignal;
  onEvent?(event: RecordEvent, scenario: string): void;
}

export interface Attempted {
  record: ConversationRecord;
  /** What was thrown, if the conversation failed. */
  failure?: { error: unknown };
}

/** Plays one conversation from turn 1. Whatever the agent does, this gives a record. */
export async function attempt(plan: RunPlan, given: Attempt): Promise<Attempted> {
  const { scenario, replicate, recorder, onEvent } = given;
  const status = new ConversationStatus();
  const { slot = new Slot(plan.hookSeconds) } = plan;
  const transcript = new Transcript(
    (event) => {
      recorder.onEvent(event);
      onEvent?.(event, scenario.id);
    },
    (size) => {
      const excess = size.excess();
      if (excess) status.fail(excess);
      if (excess || !slot.hasRoomFor(size.total)) transcript.close();
    },
  );
  const now = scenario.now ?? plan.project.settings.now;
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
    now: new Date(time),
    context: structuredClone({ ...scenario.context, ...start.context }),
    signal: status.signal,
  });
  const hooks = new HookRunner(plan.project.hooks, environment, slot);
  let isOver = false;
  let slowTool: Fault | undefined;
  const late: RecordEvent[] = [];
  transcript.onLate = (events) => {
    if (slowTool) return;
    plan.onLateActs?.(scenario, { ...start, events: [...transcript.events, ...late] }, events);
    late.push(...events);
  };
  slot.own(status.signal);
  slot.fail = (error) => {
    if (!isOver) status.fail(error);
    return !isOver;
  };
  slot.recordSoFar = () => ({ ...start, events: transcript.events, ending: 'infrastructure_error' });
  slot.cleanUp = () =>
    hooks.teardown().catch((error: unknown) => plan.onWarning(`${scenario.id}: ${messageOf(error)}`));

  const ignoreAbort = onAbort(given.signal, () => status.fail(given.signal.reason));
  try {
    given.signal.throwIfAborted();
    Object.assign(start, await hooks.setup());
    status.signal.throwIfAborted();
    const { conversation, current, toolRunner } = createConversation(plan, {
      ...given,
      start,
      status,
      transcript,
      hooks,
      environment,
    });
    await slot
      .waitFor(async (reject) => {
        void status.failed.then(reject);
        try {
          await withCase(current, () => plan.system.talk(current));
        } finally {
          conversation.stopClock();
        }
        // Node reports an unhandled rejection only once the promise callbacks have run out.
        await setImmediate();
      })
      .catch((error: unknown) => status.fail(error));
    conversation.close();
    slowTool = slowToolFault(status.failure?.error, toolRunner, slot.seconds);
  } catch (error) {
    status.failOurs(error);
  }
  isOver = true;
  ignoreAbort();
  const { ending = 'unanswered', failure } = slowTool
    ? { ending: slowTool.ending, failure: { error: slowTool } }
    : status;
  slot.timeout = timeoutIn(failure?.error);
  await slot.cleanUp();

  const undelivered = [...scriptOf(scenario).values()].filter(({ turn }) => turn > transcript.turn);
  const record: ConversationRecord = {
    ...start,
    events: transcript.events,
    ending,
    error: failure && recorder.masker.withoutCredentials(messageOf(failure.error)),
    undelivered: undelivered.length > 0 ? undelivered.map(({ turn, line }) => ({ turn, line })) : undefined,
  };
  return { record, failure };
}

/** A turn that timed out waiting for a backend says nothing of the agent. */
function slowToolFault(error: unknown, toolRunner: ToolRunner, seconds: number): Fault | undefined {
  const name = error instanceof TimeLimitError && toolRunner.slowCalls.causeOfTimeout(error.startedAt, seconds * 1000);
  if (!name) return undefined;
  const message = `The agent did not answer within ${seconds} s (system.timeout_seconds), because one call to the tool ${name} took most of that.`;
  return new Fault('infrastructure_error', message, { cause: error });
}

function timeoutIn(error: unknown): TimeLimitError | undefined {
  const cause = error instanceof Fault ? error.cause : error;
  return cause instanceof TimeLimitError ? cause : undefined;
}
