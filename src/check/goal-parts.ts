import { isObject, type Json, type JsonObject } from '../base/json.ts';
import type { CheckerSpec } from '../scenario/scenario.ts';
import { describeDifferences } from './describe.ts';
import type { History } from './history.ts';
import { differences, hasFields } from './match.ts';
import { runChecker, splitSpec } from './run-checker.ts';
import { advance, type State, visible } from './state.ts';
import { WantedCalls } from './wanted-calls.ts';

/** How one key of a structured goal stands at the end of a history. */
export interface Standing {
  parts: number;
  partsMet: number;
  undecided?: boolean;
  reasons(): string[];
  /** The parts met after each turn, from turn 1. */
  progress(): number[];
}

export function standingOf(key: string, wanted: Json, history: History): Standing {
  if (key === 'checker') return checkerStanding(wanted as CheckerSpec, history);
  return key === 'state' ? stateStanding(wanted as JsonObject, history) : toolStanding(key, wantsOf(wanted), history);
}

/** A tool with nothing after it, or with `true`, asks for one call with any values. */
export function wantsOf(wanted: Json): JsonObject[] {
  return [wanted].flat().map((item) => (isObject(item) ? item : {}));
}

function toolStanding(tool: string, wants: JsonObject[], history: History): Standing {
  const calls = history.calls.filter(({ name }) => name === tool);
  const succeeded = calls.filter(({ error }) => error === undefined);
  const atEnd = new WantedCalls(tool, wants);
  for (const call of succeeded) if (!call.undoneBy) atEnd.add(call);
  return {
    parts: Math.max(1, wants.length),
    partsMet: atEnd.partsMet(),
    reasons: () => atEnd.reasons(calls),
    progress: () => {
      const soFar = new WantedCalls(tool, wants);
      const undone = byTurn(succeeded, history, (call) => call.undoneBy?.turn);
      let met = soFar.partsMet();
      return byTurn(succeeded, history, (call) => call.turn).map((made, index) => {
        for (const call of made) soFar.add(call);
        for (const call of undone[index] ?? []) soFar.remove(call);
        if (made.length > 0 || undone[index]?.length) met = soFar.partsMet();
        return met;
      });
    },
  };
}

function stateStanding(wanted: JsonObject, history: History): Standing {
  const differing = differences(wanted, history.state);
  return {
    parts: 1,
    partsMet: Number(differing.length === 0),
    reasons: () => [`the state has ${describeDifferences(differing)}`],
    progress: () => {
      let state: State = { fixtures: history.initialState, observed: {} };
      let met: number | undefined;
      return byTurn(history.played.events, history, (event) => event.turn).map((events) => {
        const before = state;
        state = advance(before, events);
        const changed = state.fixtures !== before.fixtures || state.observed !== before.observed;
        if (changed || met === undefined) met = Number(hasFields(wanted, visible(state)));
        return met;
      });
    },
  };
}

function checkerStanding(spec: CheckerSpec, history: History): Standing {
  const { outcome, reason } = runChecker(spec, history, 0);
  const passes = (prefix: History): boolean => runChecker(spec, prefix, 0).outcome === 'pass';
  return {
    parts: 1,
    partsMet: Number(outcome === 'pass'),
    undecided: outcome === 'undecided',
    reasons: () => [reason ?? `the checker ${splitSpec(spec).name} did not pass`],
    progress: () => {
      // Asking after every turn would take time that grows with the square of the length.
      const from = outcome === 'pass' ? history.turnFromWhich(passes, 1) : Number.POSITIVE_INFINITY;
      return Array.from({ length: history.lastTurn }, (_, index) => Number(index + 1 >= from));
    },
  };
}

/** One list for each turn from 1. What came with the greeting goes into the first. */
function byTurn<Item>(items: readonly Item[], history: History, turnOf: (item: Item) => number | undefined): Item[][] {
  const turns = Array.from({ length: history.lastTurn }, (): Item[] => []);
  for (const item of items) {
    const turn = turnOf(item);
    if (turn !== undefined) turns[Math.max(0, turn - 1)]?.push(item);
  }
  return turns;
}
