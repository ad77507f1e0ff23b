import type { RecordEvent, StateChange } from '../record/record.ts';
import { immer } from '../tools/fixture-state.ts';
import type { JsonObject } from '../util/json.ts';

/** The state as events that may still grow change it. Each event is applied once. */
export class StateReplay {
  #fixtures: JsonObject;
  #observed: JsonObject = {};
  #state: JsonObject;
  #read = 0;

  constructor(initial: JsonObject) {
    this.#fixtures = initial;
    this.#state = initial;
  }

  /** The state after a turn that is not before the last one asked for. It is the same object until something changes. */
  after(turn: number, events: readonly RecordEvent[]): JsonObject {
    const observed = this.#observed;
    const changes: StateChange[][] = [];
    for (let event = events[this.#read]; event && event.turn <= turn; event = events[++this.#read]) {
      if (event.type === 'tool' && event.changes?.length) changes.push(event.changes);
      if (event.type === 'observation') this.#observed = event.state;
    }
    if (changes.length > 0) this.#fixtures = patched(this.#fixtures, changes.flat());
    if (changes.length > 0 || observed !== this.#observed) this.#state = { ...this.#fixtures, ...this.#observed };
    return this.#state;
  }
}

export function patched(state: JsonObject, changes: readonly StateChange[]): JsonObject {
  return immer.applyPatches(state, changes);
}

/** Reads like the state, and copies only what is written to. */
export function scratchCopy(state: JsonObject): unknown {
  return immer.createDraft<object>(state);
}
