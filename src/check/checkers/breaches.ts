import type { Finding } from '../checker.ts';
import type { Question, Truth } from '../question.ts';

/** A finding of a ready-made checker. An undecided one may carry the question that would decide it. */
export interface OpenFinding extends Finding {
  question?: Question;
}

/** Gathers what may break a check. One sure breach fails it, whatever else is in doubt. */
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

  /** For a doubt that no reading of the words could remove. */
  doubt(reason: string): void {
    this.#doubt ??= { outcome: 'undecided', reason };
  }
}
