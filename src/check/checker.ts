import type { Part } from '../record/parts.ts';
import { resolveContext, resolveFacts } from '../record/record.ts';
import type { Outcome } from '../record/verdict.ts';
import type { FaultKind } from '../scenario/faults.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { UserValue } from '../tools/tool.ts';
import { type JsonObject, toJson } from '../util/json.ts';
import type { History } from './history.ts';
import { scratchCopy } from './state.ts';
import { readTimings, type Timings } from './timings.ts';

export interface CheckedMessage {
  readonly role: 'user' | 'assistant';
  readonly content: string;
  readonly turn: number;
  /** From 2, in a later visit. */
  readonly visit?: number;
  /** Its buttons, cards and the like. `content` has all that can be read in them. */
  readonly parts?: readonly Part[];
}

export interface CheckedCall {
  readonly name: string;
  readonly args: UserValue;
  readonly result: UserValue;
  /** What the tool threw, or the `error` in its result. */
  readonly error: string | undefined;
  readonly ok: boolean;
  /** A later call cancelled this one. */
  readonly undone: boolean;
  /** The kind of injected fault that it met. A write's `result` and `ok` are still the tool's own, if it ran. */
  readonly fault?: FaultKind;
  readonly turn: number;
}

/** A conversation, or its first turns, as a checker sees it. Nothing done to it reaches the record. */
export interface CheckedConversation {
  readonly messages: readonly CheckedMessage[];
  readonly toolCalls: readonly CheckedCall[];
  /** A checker that reads these cannot pass a conversation with a replayed answer: it is undecided. */
  readonly timings: Timings;
  /** The user's own calls, which are no part of `toolCalls`. */
  readonly userCalls: readonly Pick<CheckedCall, 'name' | 'args' | 'result' | 'error' | 'turn'>[];
  readonly state: UserValue;
  readonly initialState: UserValue;
  readonly facts: Readonly<Record<string, UserValue>>;
  readonly context: Readonly<Record<string, UserValue>>;
  readonly scenario: Readonly<Scenario>;
  /** The frozen clock. Reading it without one leaves the check undecided, as a rescore could differ. */
  readonly now: Date;
  /** The turn at which the user stated the constraint, or 0 when it holds from the start. */
  readonly statedAt: number;
  /** What the scenario gives beside the checker's name. */
  readonly settings: Readonly<Record<string, UserValue>>;
}

export interface Finding {
  outcome: Outcome;
  reason?: string;
  /** For a failure, the turn at which the check was first broken. */
  turn?: number;
}

export type Checker = (conversation: CheckedConversation) => boolean | Outcome | Finding;

/** Every part is a copy, made when it is first read: a checker may sort or edit what it gets. */
export function createView(
  history: History,
  statedAt: number,
  settings: JsonObject,
  onTimings: () => void,
): CheckedConversation {
  const { input, now } = history;
  const { scenario } = input;
  const builders: { [Part in keyof CheckedConversation]: () => CheckedConversation[Part] } = {
    messages: () => messagesOf(history),
    toolCalls: () => toolCallsOf(history),
    timings: () => {
      onTimings();
      return readTimings(input.events);
    },
    userCalls: () =>
      input.events
        .filter((event) => event.type === 'tool')
        .filter(({ by }) => by === 'user')
        .map(({ name, args, result, error, turn }) => structuredClone({ name, args, result, error, turn })),
    state: () => scratchCopy(history.state),
    initialState: () => scratchCopy(history.initialState),
    facts: () => structuredClone(resolveFacts(scenario, input)),
    context: () => structuredClone(resolveContext(scenario, input)),
    scenario: () => structuredClone(scenario),
    now: () => {
      if (now === undefined) throw new Error('the clock is not frozen; set "now" in the project file or the scenario');
      return new Date(now);
    },
    statedAt: () => statedAt,
    settings: () => structuredClone(settings),
  };
  const view = {};
  for (const [part, build] of Object.entries(builders)) {
    let value: unknown;
    // Copying the whole view must not count as reading a part that can leave the check undecided.
    const enumerable = part !== 'timings' && (part !== 'now' || now !== undefined);
    Object.defineProperty(view, part, { enumerable, get: () => (value ??= build()) });
  }
  return view as CheckedConversation;
}

function messagesOf({ input }: History): CheckedMessage[] {
  return input.events
    .filter((event) => event.type === 'user' || event.type === 'agent')
    .map(({ type, text, turn, visit, parts }) => ({
      role: type === 'user' ? 'user' : 'assistant',
      content: text,
      turn,
      ...(visit && { visit }),
      ...(parts && { parts: structuredClone(parts) }),
    }));
}

function toolCallsOf({ calls }: History): CheckedCall[] {
  return calls.map(({ name, args, result, error, undoneBy, fault, turn }) => ({
    name,
    args: toJson(args),
    result: result === undefined ? undefined : toJson(result),
    error,
    ok: error === undefined,
    undone: undoneBy !== undefined,
    ...(fault && { fault: fault.kind }),
    turn,
  }));
}
