import type { Ending } from '../record/ending.ts';
import { isAgentCall } from '../record/record.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { lastConstraintTurn } from '../scenario/script.ts';
import { splitWords } from '../util/words.ts';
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
  /** The user is known to have more to say, so no rule ends the conversation at this answer. */
  userGoesOn(): boolean;
  /** It has more to say even if it had meant to leave. */
  userInsists?(): boolean;
  /** A check allows the agent another answer, even if the goal is met. */
  isAnswerDue(): boolean;
}

/** Decides when a conversation is over. */
export class StopRules {
  readonly goal: GoalTracker;
  readonly #scenario: Scenario;
  readonly #transcript: Transcript;
  readonly #limits: TurnLimits;
  readonly #lastConstraintTurn: number;
  readonly #isHeldOpen: boolean;
  readonly #usedWords = new Set<string>();
  #lastLength = 0;
  /** Answers in a row that did nothing and had no new word. */
  #stalledAnswers = 0;
  /** Answers in a row that did nothing. */
  #idleAnswers = 0;
  /** The goal is met, and the conversation goes on only for an answer that a check allows. */
  #isAnswerDue = false;

  constructor(scenario: Scenario, transcript: Transcript, goal: GoalTracker, limits: TurnLimits) {
    this.goal = goal;
    this.#scenario = scenario;
    this.#transcript = transcript;
    this.#limits = limits;
    // A goal that is met before the first turn tests a refusal, so meeting it must not end the conversation.
    this.#isHeldOpen = scenario.hold_open || goal.isMetInCode();
    this.#lastConstraintTurn = lastConstraintTurn(scenario);
  }

  recordAnswer(answer: string, isSilent = false): void {
    const { turn, userCalls } = this.#transcript;
    // An agent that guides the user through its tools is at work, although it calls none itself.
    const acted =
      userCalls.at(-1)?.turn === turn - 1 ||
      this.#transcript.thisTurn().some((event) => isAgentCall(event) || event.type === 'observation');
    if (isSilent && !acted) return void this.#idleAnswers++;
    // A variant's scripted line ignores the agent's question, so asking it again does not count as stalling.
    const asked = this.#transcript.events.findLast((event) => event.type === 'user');
    if (!acted && this.#scenario.variant && asked?.source === 'scripted' && asked.turn > 1) return;
    const known = this.#usedWords.size;
    for (const word of splitWords(answer)) this.#usedWords.add(word);
    // An agent that has been given a detail, and asks for the rest, needs no new word to be getting on.
    const asksForLess = asked?.act?.kind === 'inform' && answer.length < this.#lastLength;
    this.#lastLength = answer.length;
    this.#stalledAnswers = acted || asksForLess || this.#usedWords.size > known ? 0 : this.#stalledAnswers + 1;
    this.#idleAnswers = acted || this.#transcript.turn === 0 ? 0 : this.#idleAnswers + 1;
  }

  async endingAfterAnswer(userIsLeaving: boolean): Promise<Ending | undefined> {
    this.#isAnswerDue = false;
    if (!userIsLeaving && this.#limits.userGoesOn()) return undefined;
    if (this.#transcript.turn < this.#limits.maxTurns && this.#limits.userInsists?.()) return undefined;
    if (await this.#isGoalReached()) {
      const canGoOn = !userIsLeaving && this.#transcript.turn < this.#limits.maxTurns;
      this.#isAnswerDue = canGoOn && this.#limits.isAnswerDue();
      return this.#isAnswerDue ? undefined : 'goal_reached';
    }
    const isOutOfPatience = this.#idleAnswers >= (this.#scenario.patience ?? Infinity);
    if ((userIsLeaving || isOutOfPatience) && (await this.mayEndEarly())) return 'user_left';
    if (this.#transcript.turn >= this.#limits.maxTurns) return 'turn_limit';
    if (this.#stalledAnswers >= this.#limits.stallAfter && (await this.mayEndEarly())) return 'stalled';
    return undefined;
  }

  async endingByAgent(): Promise<Ending> {
    return (await this.#isGoalReached()) ? 'goal_reached' : 'agent_ended';
  }

  /** Does not ask the model about a prose goal while the answer could change nothing. */
  #isGoalReached(): boolean | Promise<boolean> {
    return !this.#isHeldOpen && !this.#hasConstraintToCome() && this.goal.isMet();
  }

  /**
   * False while an answer is due. Also false while a scripted constraint is still to be said, if the goal is met, in a
   * variant, or with `finish_script`.
   */
  async mayEndEarly(): Promise<boolean> {
    if (this.#isAnswerDue) return false;
    if (!this.#hasConstraintToCome()) return true;
    const { variant, finish_script } = this.#scenario;
    return !variant && !finish_script && !(await this.goal.isMet());
  }

  #hasConstraintToCome(): boolean {
    return this.#transcript.turn < this.#lastConstraintTurn;
  }
}
