import { enablePatches, Immer } from 'immer';
import type { StateChange } from '../record/record.ts';
import { Fault } from '../util/fault.ts';
import { type Json, type JsonObject, toJson } from '../util/json.ts';

/** Changes inside a Map or a class instance would not reach the record, which is what goals and checks read. */
export function instanceProblem(value: unknown): string | undefined {
  if (typeof value !== 'object' || value === null || value instanceof Date) return undefined;
  const kind: string = Object.getPrototypeOf(value)?.constructor?.name ?? 'Object';
  if (kind !== 'Object' && kind !== 'Array') {
    return `The state holds an instance of ${kind}. Keep only plain objects, lists and values there.`;
  }
  return Object.values(value).map(instanceProblem).find(Boolean);
}

/** One conversation's state. It shares all that it has not changed with the others, so a large one costs nothing. */
export class FixtureState {
  #current: JsonObject;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(initial: JsonObject) {
    this.#current = initial;
  }

  /** Changes run one at a time, in the order of the calls. One that throws leaves the state as it was. */
  change(apply: (state: JsonObject) => Promise<Json>): Promise<{ result: Json; changes: StateChange[] }> {
    const done = this.#queue.then(async () => {
      const draft = immer.createDraft<object>(this.#current) as JsonObject;
      const result = await apply(draft);
      let changes: StateChange[] = [];
      this.#current = immer.finishDraft<object>(draft, (patches) => {
        const problem = instanceProblem(patches);
        if (problem) throw new Fault('infrastructure_error', problem);
        changes = toJson(patches) as unknown as StateChange[];
      }) as JsonObject;
      return { result, changes };
    });
    this.#queue = done.catch(() => undefined);
    return done;
  }
}

enablePatches();

/** Does not freeze: that would walk the whole initial state, which can run to megabytes and belongs to the user. */
export const immer = new Immer({ autoFreeze: false });
