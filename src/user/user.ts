import type { Recorder } from '../cassette/recorder.ts';
import type { Message, ShownMessage } from '../record/messages.ts';
import type { DiscardedEvent, ToolEvent, UserEvent } from '../record/record.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { Tools } from '../tools/tool.ts';
import type { Json, JsonObject } from '../util/json.ts';

/** What the user attends to after an interruption: going back to its goal, or the other topic. */
export type Focus = 'resume' | 'aside';

export interface UserView {
  turn: number;
  /** The visible text so far. It ends with the agent's answer, unless the user speaks first. */
  messages: readonly ShownMessage[];
  /** The user's own messages so far, with its decisions. It keeps no other state. */
  said: readonly UserEvent[];
  /** The user's own tool calls so far. Those made for this turn's message have the number of the turn before. */
  calls?: readonly ToolEvent[];
  /** From 2, in a later visit. */
  visit?: number;
  focus?: Focus;
  /** The structured goal has come to be met in this visit. The model-played user is not told. */
  satisfied: boolean;
}

/** What the user does with its turn. After a `call` it is asked again. `source` is `scripted` unless it is given. */
export type UserAction = {
  source?: UserEvent['source'];
} /** With `goesOn`, the user has more to say whatever the answer is, so no stop rule ends the visit there. */ & (
  | ({ type: 'say'; goesOn?: true } & UserMessage)
  /** With `ends`, it leaves even if a scripted line is still to come. */
  | { type: 'leave'; ends?: 'visit' | 'conversation' }
  | UserCall
);

export interface UserCall {
  type: 'call';
  name: string;
  args?: Json;
}

export interface UserMessage extends Pick<UserEvent, 'text' | 'parts' | 'act' | 'line'> {
  /** These are the user's last words. The agent still answers them. */
  leaving?: boolean;
}

/** One conversation, as its simulated user is given it. */
export interface UserOptions {
  scenario: Scenario;
  facts: JsonObject;
  replicate: number;
  /** The frozen clock, or else the time at which the conversation began. */
  now: Date;
  /** The project's. The user has those that the scenario's `user_tools` names. */
  tools?: Tools;
  /** In a later visit, of which `scenario` and `facts` then tell. */
  visit?: LaterVisit;
  recorder: Recorder;
  onDiscard(event: DiscardedEvent): void;
  signal: AbortSignal;
}

export interface LaterVisit {
  number: number;
  earlierTurns: number;
  /** The whole scenario and its facts. */
  of: Pick<UserOptions, 'scenario' | 'facts'>;
}

/** The simulated user of one conversation. */
export interface UserSession {
  next(this: void, view: UserView): Promise<UserAction>;
  /** Whether a pinned line is to be said in reply to these messages. */
  hasPinnedLine?(messages: readonly Message[]): boolean;
}

/** A message with no text means that the user leaves without a word. */
export function toAction({ text, leaving, act }: UserMessage, source: UserEvent['source']): UserAction {
  return text === '' ? { type: 'leave', source } : { type: 'say', text, leaving, act, source };
}

/** The calls that the user has made since the agent's last answer. */
export function callsThisTurn({ calls = [], turn }: UserView): ToolEvent[] {
  return calls.filter((call) => call.turn === turn - 1);
}

/** What an answer asks comes at its end, and reading takes time that grows faster than its length. */
export const MAX_READ = 6000;

/** All that one side has said, a message to a line. */
export function listSaid(messages: readonly Message[], role: Message['role'] = 'user'): string {
  return messages.flatMap((message) => (message.role === role ? message.content.slice(-MAX_READ) : [])).join('\n');
}
