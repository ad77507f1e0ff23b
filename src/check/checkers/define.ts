import type * as v from 'valibot';
import type { Scenario } from '../../scenario/scenario.ts';
import type { Call } from '../calls.ts';
import type { Finding } from '../checker.ts';
import type { History } from '../history.ts';
import type { Ask, Question, Truth } from '../question.ts';
import type { Scalar } from '../scalar.ts';
import type { ToolUse } from '../unknown-names.ts';

/** All that the rest of the product knows of a built-in checker. */
export interface BuiltInChecker<Settings = unknown> {
  settings: v.GenericSchema<unknown, Settings> & { entries: v.ObjectEntries };
  /** It is critical unless the scenario says otherwise. */
  critical?: true;
  /** It fails only for what the agent did, so the failure stands even if the conversation was cut short. */
  failsByAct?: true;
  /** It compares visits, so it reads those of every customer together. */
  spansVisits?: true;
  /** It goes by the goal, so each customer's visits are read apart for each goal. */
  readsGoal?: true;
  /** It goes by the answers' times, so it is not failed for a busy process. */
  readsTimings?: true;
  /** In a scenario, it is about what the first customer came for, and so binds no other. */
  isForFirstCustomer?(settings: Settings): boolean;
  /** What it reads of a rich answer: by default what is shown. A button's label is an offer, and so not among `claims`. */
  reads?: 'all_sent' | 'claims';
  /** Why it could never apply to a scenario. */
  whyNotApplicable?(settings: Settings, scenario: Scenario): string | undefined;
  /** The tools that it names. Loading and lint check that they exist. */
  tools?(settings: Settings): ToolUse[];
  /** The paths of the scenario's values without which it could never fail. */
  scenarioPaths?(settings: Settings): string[];
  /** The wrong value that the user states. An audit has the agent agree with it. */
  plantedError?(settings: Settings): { wrong: Scalar; right: Scalar };
  /** What the agent must state in a turn with these calls. An audit leaves it out. */
  requiredDetails?(settings: Settings, calls: readonly Call[]): Scalar[];
  /** Whether it allows the agent a further answer, so that a met goal must not end the conversation yet. */
  allowsAnswer?(settings: Settings, history: History): boolean;
  check(settings: Settings, history: History, statedAt: number, ask: Ask): OpenFinding;
}

/** Infers the type of the settings from their schema. */
export function defineChecker<Settings>(checker: BuiltInChecker<Settings>): BuiltInChecker {
  return checker;
}

/** A finding of a built-in checker. An undecided one may carry the question that would decide it. */
export interface OpenFinding extends Finding {
  question?: Question;
}

/** Collects the breaches of a check. One certain breach fails it, even if others are in doubt. */
export class Breaches {
  #first: OpenFinding | undefined;
  #doubt: OpenFinding | undefined;

  get isBroken(): boolean {
    return this.#first !== undefined;
  }

  /** Undefined when there is neither a breach nor a doubt. */
  get finding(): OpenFinding | undefined {
    return this.#first ?? this.#doubt;
  }

  add(isBreach: Truth, turn: number, reason: string): void {
    if (isBreach === true) this.#first ??= { outcome: 'fail', turn, reason };
    else if (isBreach && !this.#doubt?.question) this.#doubt = { outcome: 'undecided', question: isBreach };
  }

  /** For a doubt that no answer from the judge could remove. */
  doubt(reason: string): void {
    this.#doubt ??= { outcome: 'undecided', reason };
  }
}
