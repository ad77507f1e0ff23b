import type { Immer } from 'immer';
import { type Json, type JsonObject, toJson } from '../base/json.ts';
import type { StateChange } from '../record/record.ts';

let drafting: Promise<Immer> | undefined;

async function loadImmer(): Promise<Immer> {
  const { Immer, enablePatches } = await import('immer');
  enablePatches();
  return new Immer({ autoFreeze: false });
}

/** One conversation's state. It shares all that it has not changed with the others, so a large one costs nothing. */
export class FixtureState {
  #current: JsonObject;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(initial: JsonObject) {
    this.#current = initial;
  }

  /** Changes run one at a time, in the order of the calls. One that throws leaves the state as it was. */
  change(apply: (state: JsonObject) => unknown): Promise<{ result: Json; changes: StateChange[] }> {
    const done = this.#queue.then(async () => {
      drafting ??= loadImmer();
      const immer = await drafting;
      const draft = immer.createDraft<object>(this.#current) as JsonObject;
      const result = toJson(await apply(draft));
      let changes: StateChange[] = [];
      this.#current = immer.finishDraft<object>(draft, (patches) => {
        changes = toJson(patches) as unknown as StateChange[];
      }) as JsonObject;
      return { result, changes };
    });
    this.#queue = done.catch(() => undefined);
    return done;
  }
}
