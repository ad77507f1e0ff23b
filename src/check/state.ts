import { enablePatches, Immer } from 'immer';
import type { RecordEvent, StateChange } from '../record/record.ts';
import type { JsonObject } from '../util/json.ts';

enablePatches();
// Freezing would walk the whole initial state, which can run to megabytes and belongs to the user.
const immer = new Immer({ autoFreeze: false });

export interface State {
  fixtures: JsonObject;
  observed: JsonObject;
}

/** The state after some more events. It shares all that they left alone with the state before. */
export function advance(before: State, events: readonly RecordEvent[]): State {
  const changes = events.flatMap((event) => (event.type === 'tool' && event.changes) || []);
  return {
    fixtures: changes.length > 0 ? patched(before.fixtures, changes) : before.fixtures,
    observed: events.findLast((event) => event.type === 'observation')?.state ?? before.observed,
  };
}

export function patched(state: JsonObject, changes: readonly StateChange[]): JsonObject {
  return immer.applyPatches(state, changes);
}

export function visible({ fixtures, observed }: State): JsonObject {
  return { ...fixtures, ...observed };
}

/** Reads like the state, and copies only what is written to. */
export function scratchCopy(state: JsonObject): unknown {
  return immer.createDraft<object>(state);
}
