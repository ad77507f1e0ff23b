import { AsyncLocalStorage } from 'node:async_hooks';
import { caseIfAny, leaveCase } from '../agent/case.ts';
import type { ConversationRecord } from '../record/record.ts';
import type { TimeLimitError } from './turn-timer.ts';

/** Kept on the attempt's signal, which all of its cases share. A WeakMap made garbage collection slow. */
const SLOT = Symbol('slot');
type OwnedSignal = AbortSignal & { [SLOT]?: Slot };

/** Hooks run outside the case. This costs nothing until a project has one. */
const hookSlot = new AsyncLocalStorage<Slot | undefined>();

const isOver = (): boolean => false;
const doNothing = async (): Promise<void> => {};

/** A running conversation's state that the scheduler and the current attempt share. */
export class Slot {
  /** How long the user's code may take. */
  readonly seconds: number;
  /** Takes the record's size in characters. False means that there is no room for it now. */
  readonly hasRoomFor: (characters: number) => boolean;
  /** Set if the attempt ended over a time limit. */
  timeout: TimeLimitError | undefined;
  /** Fails the attempt under way as the agent's doing. False if it is over. */
  fail: (error: unknown) => boolean = isOver;
  /** Runs the teardown hook, unless it has begun. */
  cleanUp: () => Promise<void> = doNothing;
  /** The latest attempt's record as it stands, for when the attempt is lost before it gives one. */
  recordSoFar: (() => ConversationRecord) | undefined;
  /** Innermost last. */
  readonly #waiting: ((error: unknown) => void)[] = [];

  constructor(seconds: number, hasRoomFor: (characters: number) => boolean = () => true) {
    this.seconds = seconds;
    this.hasRoomFor = hasRoomFor;
  }

  /** The attempt is waiting for the user's code, so it can be ended whatever becomes of that code. */
  get isWaiting(): boolean {
    return this.#waiting.length > 0;
  }

  /** Code that runs in the case with this signal belongs to this slot. */
  own(signal: OwnedSignal): void {
    signal[SLOT] = this;
  }

  asHook<T>(hook: () => T): T {
    return hookSlot.run(this, hook);
  }

  /**
   * Waits for the user's code until it settles, or until `reject` or `interrupt` ends the wait. The code starts on a
   * stack of its own, so that terminating it does not terminate the caller.
   */
  waitFor<T>(code: (reject: (error: unknown) => void) => T | Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        const index = this.#waiting.indexOf(fail);
        if (index >= 0) this.#waiting.splice(index, 1);
      };
      const fail = (error: unknown): void => {
        leave();
        reject(error);
      };
      this.#waiting.push(fail);
      Promise.resolve(fail)
        .then(code)
        .then((value) => {
          leave();
          resolve(value);
        }, fail);
    });
  }

  /** Ends the innermost wait, as if the user's code had thrown. */
  interrupt(error: unknown): void {
    this.#waiting.at(-1)?.(error);
  }

  /** Drops the references to the attempt. The scheduler's own tables would keep it until the next major garbage collection. */
  release(): void {
    this.fail = isOver;
    this.cleanUp = doNothing;
    this.recordSoFar = undefined;
  }

  /** Ends every wait. */
  abandon(error: unknown): void {
    while (this.isWaiting) this.interrupt(error);
  }
}

/** The slot whose agent, tool or hook the calling code is part of. */
export function currentSlot(): Slot | undefined {
  const signal: OwnedSignal | undefined = caseIfAny()?.signal;
  return signal ? signal[SLOT] : hookSlot.getStore();
}

/** Terminated code never leaves its async context, which later code would inherit. */
export function leaveSlot(): void {
  leaveCase();
  if (hookSlot.getStore()) hookSlot.enterWith(undefined);
}

/** Fails the conversation whose agent or tool is running. False if there is none, or it is over. */
export function failCurrentConversation(error: unknown): boolean {
  return (caseIfAny() && currentSlot()?.fail(error)) ?? false;
}
