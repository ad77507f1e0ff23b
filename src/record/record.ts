import type { Json, JsonObject } from '../util/json.ts';
import type { Ending } from './ending.ts';

/** Turns are numbered from 1. A greeting is turn 0. */
interface InTurn {
  turn: number;
}

export interface UserEvent extends InTurn {
  type: 'user';
  text: string;
  source: 'scripted' | 'replayed' | 'generated' | 'rule' | 'logged';
  /** For a scripted line: `opening`, `interruption`, or `constraint:<id>`. */
  line?: string;
  /** These were the user's last words. */
  leaving?: true;
}

export interface AgentEvent extends InTurn {
  type: 'agent';
  text: string;
  /** From the user's message to the end of the answer. */
  ms?: number;
}

/** One change to the fixture state, in the shape of a JSON Patch with the path as a list. */
export interface StateChange {
  op: 'add' | 'replace' | 'remove';
  path: (string | number)[];
  value?: Json;
}

export interface ToolEvent extends InTurn {
  type: 'tool';
  name: string;
  args: Json;
  result?: Json;
  /** The message of what the tool threw. A result with an `error` field is a failure too. */
  error?: string;
  /** The other fields of what it threw, such as `status` and `code`. */
  error_fields?: JsonObject;
  /** `reported` calls were made by the agent's own tools, or come from a log. */
  source: 'fixture' | 'live' | 'recorded' | 'replayed' | 'reported';
  read_only?: true;
  changes?: StateChange[];
}

/** What the `observe` hook saw of the backend after an answer. Its keys lie over those of the fixture state. */
export interface ObservationEvent extends InTurn {
  type: 'observation';
  state: JsonObject;
}

/** The answer to the separate question about a prose goal. `met` is null when the model could not tell. */
export interface GoalCheckEvent extends InTurn {
  type: 'goal_check';
  met: boolean | null;
  reason?: string;
}

/** A reply of the user's model that was thrown away. The agent never saw it. */
export interface DiscardedEvent extends InTurn {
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
  /** What the `setup` hook added to the scenario's own. */
  facts?: JsonObject;
  context?: JsonObject;
  /** The system prompt of a logged conversation. */
  system_prompt?: string;
  events: RecordEvent[];
  ending: Ending;
  /** What went wrong, for the three endings that are errors. */
  error?: string;
  /** Scripted lines that were never reached, named as in `UserEvent.line`. */
  undelivered?: { turn: number; line: string }[];
  /** The keys of the cassette's recordings that it used. */
  recordings?: string[];
  /** In a stored run. On a record that was read, it says that the credentials in it could not be put back. */
  withheld?: Withheld;
}

/** What a stored line keeps of its original, so that taking credentials out of it changes no verdict. */
export interface Withheld {
  /** The original's JSON, with the names of environment variables in place of their values. */
  text?: string;
  /** The start of the original's digest, which shows that the variables still have the same values. */
  check?: string;
  /** Those two, encrypted, if the original holds any other credential. */
  sealed?: string;
}
