import { sleep } from '../util/async.ts';
import { toFields } from './answer.ts';

const USUAL_MS = 1000;
const AFTER_PROMISE_MS = 5000;
/** An agent that never rests must not hold the run open. */
const LONGEST_MS = 15_000;
const POLL_MS = 50;
/** Only lengthens the wait, so a wrong guess costs a few seconds once. */
const PROMISES_MORE =
  /\b(?:moment|a sec(?:ond)?|please wait|hold on|shortly|let me(?! know)|I(?: will|['’]ll)|checking|processing|(?:working|looking) (?:on|into))\b|(?:\.\.\.|…)\s*$/i;

/** The one wait, at a run's end, for what an agent may still do after its last answers. */
export class LateWait {
  #until = 0;
  #underWay = 0;

  /** Gives the answer back. Without one, it notes that the agent is still at work. */
  readonly noteAnswer = <Answer>(answer: Answer): Answer => {
    const ms = PROMISES_MORE.test(String(toFields(answer).text).slice(0, 500)) ? AFTER_PROMISE_MS : USUAL_MS;
    this.#until = Math.max(this.#until, performance.now() + ms);
    return answer;
  };

  /** Late work is waited for, and so is what may follow it. */
  async during<T>(work: Promise<T>): Promise<T> {
    this.#underWay++;
    try {
      return await work;
    } finally {
      this.#underWay--;
      this.noteAnswer(undefined);
    }
  }

  async wait(signal: AbortSignal, isNeeded: () => boolean = () => true): Promise<void> {
    const deadline = performance.now() + LONGEST_MS;
    const isDue = (now: number): boolean => now < deadline && (now < this.#until || this.#underWay > 0);
    while (isDue(performance.now()) && isNeeded() && !signal.aborted) await sleep(POLL_MS, signal).catch(() => {});
  }
}
