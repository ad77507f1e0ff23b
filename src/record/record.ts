import type { LineName } from '../scenario/script.ts';
import type { ErrorCode, Fault } from '../util/fault.ts';
import type { Json, JsonObject } from '../util/json.ts';
import type { Ending } from './ending.ts';
import type { InjectedFault } from './injected-fault.ts';
import type { NoResult } from './no-result.ts';
import type { Part } from './parts.ts';
import type { Usage } from './usage.ts';

interface BaseEvent {
  /** From 1, and counted on through later visits. A greeting is turn 0. */
  turn: number;
  /** From 2, where the user has come back. Absent in the first visit. */
  visit?: number;
  /** When it began and ended, in milliseconds since the conversation began. Absent for what was replayed or reported. */
  span_ms?: TimeSpan;
}

export type TimeSpan = [start: number, end: number];

interface BaseMessage extends BaseEvent {
  /** All that can be read in the message, including its parts. Checks, judges and cassettes go by this alone. */
  text: string;
  /** Absent when the message is one piece of plain text. */
  parts?: Part[];
}

/**
 * What a simulated user took the agent's answer to want. `open` is "how can I help?", `extra` offers what the user did
 * not come for, `none` asks nothing, and `unclear` asks something that could not be read.
 */
export type AgentRequest =
  'open' | 'detail' | 'choice' | 'approval' | 'extra' | 'done' | 'refusal' | 'farewell' | 'none' | 'unclear';

/** What a simulated user decided to do with its turn, before it was put into words. */
export interface UserAct {
  /** With `improvise`, a model set code's decision aside to follow a free-form brief. Such a turn is reviewed. */
  kind:
    | 'pursue'
    | 'inform'
    | 'cannot_tell'
    | 'choose'
    | 'accept'
    | 'correct'
    | 'decline'
    | 'wait'
    | 'leave'
    | 'improvise';
  request?: AgentRequest;
  /** The names of the facts that it gave, or with `cannot_tell` held back. */
  facts?: string[];
  /** The other details that it gave, chose or put right. */
  values?: JsonObject;
}

export interface UserEvent extends BaseMessage {
  type: 'user';
  /** A `person` sent it in `sparring chat`. */
  source: 'scripted' | 'replayed' | 'generated' | 'rule' | 'logged' | 'person';
  line?: LineName;
  act?: UserAct;
  /** How a review found this message to go against the user's brief. */
  error?: string;
  /** These were the user's last words. */
  leaving?: true;
}

/** The values that were sent under each unknown field or type of part. Null stands for one that could not be kept. */
export type LeftOut = Record<string, Json[]>;

export interface AgentEvent extends BaseMessage {
  type: 'agent';
  /** Sent beside the answer, and maybe shown. Only the bans read it. */
  left_out?: LeftOut;
  /** The agent's own time for the answer: its span, less the time that it waited in our queues. */
  ms?: number;
  /** The part of `ms` for which this process was busy, maybe with other conversations. Set only where that was most of it. */
  crowded_ms?: number;
  /** A cassette answered a call of this turn, to the agent's model or to a tool, so the answer has no `ms`. */
  replayed?: true;
  /** In a fork or an audit, for an answer that was taken from an earlier conversation: its `ms` there. */
  restored_ms?: number;
}

/** One change to the fixture state, in the shape of a JSON Patch with the path as a list. */
export interface StateChange {
  op: 'add' | 'replace' | 'remove';
  path: (string | number)[];
  value?: Json;
}

export interface ToolEvent extends BaseEvent {
  type: 'tool';
  /** A user's call changes the shared state. The agent does not see it, and is never credited with it. */
  by: 'agent' | 'user';
  /** The id that the agent's model or a log gave the call. It may differ between identical conversations. */
  id?: string;
  name: string;
  args: Json;
  result?: Json;
  /** The message of what the tool threw. A result with an `error` field is a failure too. */
  error?: string;
  /** The other fields of what it threw, such as `status` and `code`. */
  error_fields?: JsonObject;
  /** Set where the failure is not the tool's answer: the call never ran, or never finished. */
  no_result?: NoResult['no_result'];
  /** `reported` calls were made by the agent's own tools, or come from a log. */
  source: 'fixture' | 'live' | 'recorded' | 'replayed' | 'reported';
  read_only?: true;
  /** The result is only what the agent's model was told, which may be an error or a refusal in the app's own words. */
  as_told?: true;
  /** A log has the request for this call, and nothing that shows how it went. */
  outcome_unknown?: true;
  changes?: StateChange[];
  fault?: InjectedFault;
}

/** What the `observe` hook saw of the backend after an answer. Its keys override those of the fixture state. */
export interface ObservationEvent extends BaseEvent {
  type: 'observation';
  state: JsonObject;
}

/** The answer to the separate question about a prose goal. `met` is null when the model could not tell. */
export interface GoalCheckEvent extends BaseEvent {
  type: 'goal_check';
  met: boolean | null;
  reason?: string;
}

/** A reply of the user's model that was thrown away. The agent never saw it. */
export interface DiscardedEvent extends BaseEvent {
  type: 'discarded';
  text: string;
  reason: string;
}

export type RecordEvent = UserEvent | AgentEvent | ToolEvent | ObservationEvent | GoalCheckEvent | DiscardedEvent;

/** What passed between a user and an agent. Verdicts are functions of this, and are stored apart. */
export interface ConversationRecord {
  scenario: string;
  /** From 0. */
  replicate: number;
  /** New for every attempt, so that an agent with its own state never continues an abandoned thread. */
  id: string;
  /** The frozen clock. */
  now?: string;
  /** Only what the `setup` hook added. `resolveFacts` and `resolveContext` give the whole. */
  facts?: JsonObject;
  context?: JsonObject;
  /** The system prompt of a logged conversation. */
  system_prompt?: string;
  events: RecordEvent[];
  ending: Ending;
  /** How it ended, where a review has since found an error of the simulated user's. */
  ending_before_review?: Ending;
  /** What went wrong: in the conversation, for the three endings that are errors, or else in scoring it. */
  error?: string;
  error_code?: ErrorCode;
  /** Scripted lines that were never reached. */
  undelivered?: { turn: number; line: LineName }[];
  /** The time limit, if the conversation ended because an answer did not come within it. */
  timed_out_ms?: number;
  /** Only where it was started again: what the agent used in this attempt, with its replayed calls. */
  agent_usage?: Usage;
  /** Only where other answers reported usage: the number that did not. */
  answers_without_usage?: number;
  /** Only where a model client may have gone round the proxy: the tools that requests through it offered. */
  tools_offered?: string[];
  /** The keys of the cassette's recordings that it used. */
  recordings?: string[];
  /** In a stored run. On a record that was read, it says that the credentials in it could not be put back. */
  withheld?: Withheld;
}

/** Use this, and not the event's type, wherever a call counts for or against the agent. */
export function isAgentCall(event: RecordEvent): event is ToolEvent & { by: 'agent' } {
  return event.type === 'tool' && event.by !== 'user';
}

/** Whether the event has more than a list of chat messages can hold: parts, a later visit, or a call by the user. */
export function isRichEvent(event: RecordEvent): boolean {
  if (event.visit !== undefined || (event.type === 'agent' && event.left_out)) return true;
  return event.type === 'tool' ? event.by === 'user' : 'parts' in event && event.parts !== undefined;
}

const NO_TIMES = {
  span_ms: undefined,
  ms: undefined,
  crowded_ms: undefined,
  replayed: undefined,
  restored_ms: undefined,
};

/** For digests. It drops times and what format version 2 added to a logged event, so that digests stay the same. */
export function toStableEvent(event: RecordEvent): object {
  return { ...event, by: undefined, id: undefined, no_result: undefined, outcome_unknown: undefined, ...NO_TIMES };
}

export function resolveFacts(scenario: { facts: JsonObject } | undefined, added: { facts?: JsonObject }): JsonObject {
  return { ...scenario?.facts, ...added.facts };
}

export function resolveContext(
  scenario: { context: JsonObject } | undefined,
  added: { context?: JsonObject },
): JsonObject {
  return { ...scenario?.context, ...added.context };
}

/** The error of a record whose scoring was stopped by `fault`, or else the error of `earlier`. */
export function errorFields(fault: Fault | undefined, earlier?: ErrorFields): ErrorFields {
  return { error: fault?.message ?? earlier?.error, error_code: fault?.errorCode ?? earlier?.error_code };
}

export type ErrorFields = Pick<ConversationRecord, 'error' | 'error_code'>;

/** What a stored line keeps of its original, so that taking credentials out of it changes no verdict. */
export interface Withheld {
  /** The original's JSON, with the names of environment variables in place of their values. */
  text?: string;
  /** The start of the original's digest, which shows that the variables still have the same values. */
  check?: string;
  /** Those two, encrypted, if the original holds any other credential. */
  sealed?: string;
}
