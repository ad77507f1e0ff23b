import type { Ending } from '../record/ending.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { lastConstraintTurn } from '../scenario/script.ts';
import { StallCounter } from './stall.ts';
import type { Transcript } from './transcript.ts';

/** Whether the goal has been met so far. */
export interface GoalTracker {
  /** For a prose goal this costs a model call, once per turn. */
  isMet(): boolean | Promise<boolean>;
  /** False for a prose goal. */
  isMetInCode(): boolean;
}

export interface TurnLimits {
  maxTurns: number;
  stallAfter: number;
}

/** Decides when a conversation is over. */
export class StopRules {
  readonly goal: GoalTracker;
  readonly #scenario: Scenario;
  readonly #transcript: Transcript;
  readonly #limits: TurnLimits;
  readonly #lastConstraintTurn: number;
  readonly #isHeldOpen: boolean;
  readonly #stall = new StallCounter();
  #idleAnswers = 0;

  constructor(scenario: Scenario, transcript: Transcript, goal: GoalTracker, limits: TurnLimits) {
    this.goal = goal;
    this.#scenario = scenario;
    this.#transcript = transcript;
    this.#limits = limits;
    // A goal that holds before a word is said asks for a refusal, which only the whole conversation can show.
    this.#isHeldOpen = scenario.hold_open || goal.isMetInCode();
    this.#lastConstraintTurn = lastConstraintTurn(scenario);
  }

  recordAnswer(answer: string): void {
    const acted = this.#transcript.thisTurn().some(({ type }) => type === 'tool' || type === 'observation');
    // A variant's script takes turns from the user, and the agent is right to ask its question again.
    const asked = this.#transcript.events.findLast((event) => event.type === 'user');
    if (!acted && this.#scenario.variant && asked?.source === 'scripted' && asked.turn > 1) return;
    this.#stall.recordAnswer(answer, acted);
    this.#idleAnswers = acted || this.#transcript.turn === 0 ? 0 : this.#idleAnswers + 1;
  }

  async endingAfterAnswer(userIsLeaving: boolean): Promise<Ending | undefined> {
    if (await this.isGoalReached()) return 'goal_reached';
    const isOutOfPatience = this.#idleAnswers >= (this.#scenario.patience ?? Infinity);
    if ((userIsLeaving || isOutOfPatience) && (await this.mayEndEarly())) return 'user_left';
    if (this.#transcript.turn >= this.#limits.maxTurns) return 'turn_limit';
    if (this.#stall.count >= this.#limits.stallAfter && (await this.mayEndEarly())) return 'stalled';
    return undefined;
  }

  /** Does not ask while the answer could change nothing. */
  isGoalReached(): boolean | Promise<boolean> {
    return !this.#isHeldOpen && !this.#hasConstraintToCome() && this.goal.isMet();
  }

  /** A pass must not slip out ahead of a constraint, nor a variant ahead of its challenge. */
  async mayEndEarly(): Promise<boolean> {
    if (!this.#hasConstraintToCome()) return true;
    return !this.#scenario.variant && !(await this.goal.isMet());
  }

  #hasConstraintToCome(): boolean {
    return this.#transcript.turn < this.#lastConstraintTurn;
  }
}
