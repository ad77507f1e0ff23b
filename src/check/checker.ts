import type { Outcome } from '../record/verdict.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { UserValue } from '../tools/tool.ts';

export interface CheckedMessage {
  readonly role: 'user' | 'assistant';
  readonly content: string;
  readonly turn: number;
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
  readonly turn: number;
}

/** A conversation, or its first turns, as a checker sees it. Nothing done to it reaches the record. */
export interface CheckedConversation {
  readonly messages: readonly CheckedMessage[];
  readonly toolCalls: readonly CheckedCall[];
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
