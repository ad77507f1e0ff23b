import { isLookup } from '../../record/tool-failure.ts';
import type { CheckerSpec } from '../../scenario/scenario.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { type Call, doubtAbout } from '../calls.ts';
import { splitSpec } from '../checkers/catalogue.ts';
import { describeDifferences, NEAR_MATCH_ADVICE, show } from '../describe.ts';
import type { History } from '../history.ts';
import { differences, hasFields, type Strictness } from '../match.ts';
import { decide, runChecker } from '../run-checker.ts';
import { advance, type State, visible } from '../state.ts';
import { goalUse, wantsOf } from '../tools-named.ts';
import { misspeltName, type ToolUse, unprovenAbsence } from '../unknown-names.ts';
import { WantedCalls } from './wanted-calls.ts';

/** How one key of a structured goal stands at the end of a history. */
export interface GoalPartStatus {
  parts: number;
  partsMet: number;
  undecided?: boolean;
  /** Though it is undecided, the agent has nothing more to do for it. */
  isDone?: boolean;
  /** A model's answer decided it. */
  judged?: boolean;
  reasons(): string[];
  /** The parts met after each turn, from turn 1. */
  progress(): number[];
}

export function evaluateGoalPart(key: string, wanted: Json, history: History): GoalPartStatus {
  if (key === 'checker') return evaluateChecker(wanted as CheckerSpec, history);
  return key === 'state' ? evaluateState(wanted as JsonObject, history) : evaluateTool(key, wantsOf(wanted), history);
}

/** Fails the goal for writes that nobody asked for. With none, it is no part unless the goal has "*". */
export function evaluateWrites(forbidden: readonly Call[], isWritten: boolean, history: History): GoalPartStatus {
  const parts = Number(isWritten || forbidden.length > 0);
  const from = forbidden[0]?.turn ?? Number.POSITIVE_INFINITY;
  return {
    parts,
    partsMet: forbidden.length > 0 ? 0 : parts,
    reasons: () =>
      forbidden.map(
        ({ name, args, turn }) =>
          `${name} was called with ${show(args)} at turn ${turn}, a write that the goal does not ask for. If it is harmless, list it under allow.`,
      ),
    progress: () => Array.from({ length: history.lastTurn }, (_, index) => (index + 1 < from ? Number(isWritten) : 0)),
  };
}

function evaluateTool(tool: string, wants: JsonObject[], history: History): GoalPartStatus {
  const calls = history.calls.filter(({ name }) => name === tool);
  const succeeded = calls.filter(({ error }) => error === undefined);
  const standing = (strictness: Strictness): WantedCalls => {
    const wanted = new WantedCalls(tool, wants, strictness);
    for (const call of succeeded) if (!call.undoneBy) wanted.add(call);
    return wanted;
  };
  const atEnd = standing('strict');
  const [parts, partsMet] = [Math.max(1, wants.length), atEnd.partsMet()];
  const isNearMatch = partsMet < parts && succeeded.length > 0 && standing('lenient').partsMet() === parts;
  const use = goalUse(tool, wants);
  const isMet = partsMet === parts;
  const doubt = isMet ? doubtAboutMet(use, wants.length, succeeded, history) : misspeltName(use, history);
  return {
    parts,
    partsMet: isMet && doubt ? 0 : partsMet,
    undecided: isNearMatch || Boolean(doubt),
    isDone: isNearMatch || isMet,
    reasons: () => (doubt ? [doubt] : atEnd.reasons(calls).map((reason) => withAdvice(reason, isNearMatch))),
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

function doubtAboutMet(use: ToolUse, wanted: number, succeeded: readonly Call[], history: History): string | undefined {
  if (wanted === 0) return unprovenAbsence(use, history);
  // What a lookup returns is a record, and its status is the record's.
  const writes = succeeded.filter(({ writes, undoneBy, name }) => writes && !undoneBy && !isLookup(name));
  return writes.map((call) => doubtAbout(call, history.rules, use.arguments)).find(Boolean);
}

function evaluateState(wanted: JsonObject, history: History): GoalPartStatus {
  const differing = differences(wanted, history.state);
  const isNearMatch = differing.length > 0 && hasFields(wanted, history.state, 'lenient');
  return {
    parts: 1,
    partsMet: Number(differing.length === 0),
    undecided: isNearMatch,
    isDone: isNearMatch,
    reasons: () => [withAdvice(`the state has ${describeDifferences(differing)}`, isNearMatch)],
    progress: () => {
      let state: State = { fixtures: history.initialState, observed: {} };
      let met: number | undefined;
      return byTurn(history.input.events, history, (event) => event.turn).map((events) => {
        const before = state;
        state = advance(before, events);
        const changed = state.fixtures !== before.fixtures || state.observed !== before.observed;
        if (changed || met === undefined) met = Number(hasFields(wanted, visible(state)));
        return met;
      });
    },
  };
}

function withAdvice(reason: string, isNearMatch: boolean): string {
  return isNearMatch ? `${reason}. ${NEAR_MATCH_ADVICE}` : reason;
}

function evaluateChecker(spec: CheckerSpec, history: History): GoalPartStatus {
  const { outcome, reason, judged } = decide(spec, history, 0);
  const passes = (prefix: History): boolean => runChecker(spec, prefix, 0).outcome === 'pass';
  return {
    parts: 1,
    partsMet: Number(outcome === 'pass'),
    undecided: outcome === 'undecided',
    judged,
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
