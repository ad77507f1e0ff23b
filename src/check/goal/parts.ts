import { isLookup } from '../../record/tool-failure.ts';
import type { CheckerSpec, StructuredGoal } from '../../scenario/scenario.ts';
import type { JsonObject } from '../../util/json.ts';
import { type Call, doubtAbout, standingWrites } from '../calls.ts';
import { splitSpec } from '../checkers/catalogue.ts';
import { describeDifferences, NEAR_MATCH_ADVICE, show } from '../describe.ts';
import type { History } from '../history.ts';
import { differences, hasFields } from '../match.ts';
import { decide, runChecker } from '../run-checker.ts';
import { StateReplay } from '../state.ts';
import { goalUse } from '../tools-named.ts';
import { misspeltName, type ToolUse, unprovenAbsence } from '../unknown-names.ts';
import { OTHER_WRITES, type UnaskedWrites, unaskedWrites } from './unasked-writes.ts';
import { type Miss, WantedCalls } from './wanted-calls.ts';

/** One key of a structured goal, over a history that may still grow. */
export interface GoalPart {
  /** Whether the agent has nothing more to do for it: it is met, or undecided in a way that no later turn would settle. */
  isDone(): boolean;
  /** For progress. Turns are asked for in order, and before anything else is. */
  metAfter(turn: number): number;
  status(): GoalPartStatus;
}

export interface GoalPartStatus {
  parts: number;
  partsMet: number;
  undecided?: boolean;
  /** A model's answer decided it. */
  judged?: boolean;
  /** Writes that neither meet nor fail it. */
  unknown?: Call[];
  reasons(): Miss[];
}

export function toolPart(tool: string, wants: JsonObject[], history: History): GoalPart {
  const parts = Math.max(1, wants.length);
  const strict = new WantedCalls(tool, wants, 'strict');
  const lenient = new WantedCalls(tool, wants, 'lenient');
  const metAfter = (turn: number): number => strict.metAfter(turn, history.callLog);
  const isDone = (): boolean => metAfter(Infinity) === parts || lenient.metAfter(Infinity, history.callLog) === parts;

  function status(): GoalPartStatus {
    const calls = history.calls.filter(({ name }) => name === tool);
    const partsMet = metAfter(Infinity);
    const isMet = partsMet === parts;
    const isNearMatch = !isMet && isDone();
    const use = goalUse(tool, wants);
    const doubt = isMet ? doubtAboutMet(use, calls, history) : misspeltName(use, history);
    return {
      parts,
      partsMet: isMet && doubt ? 0 : partsMet,
      undecided: isNearMatch || Boolean(doubt),
      reasons: () => (doubt ? [{ reason: doubt }] : strict.reasons(calls).map((miss) => withAdvice(miss, isNearMatch))),
    };
  }

  return { isDone, metAfter, status };
}

function doubtAboutMet(use: ToolUse, calls: readonly Call[], history: History): string | undefined {
  if (use.isForbidden) return unprovenAbsence(use, history);
  const repeat = calls.find(({ repeats }) => repeats?.doubt);
  if (repeat) return repeat.repeats?.doubt;
  // A lookup returns a record, and a `status` there describes the record and not the call.
  return standingWrites(calls)
    .filter(({ name }) => !isLookup(name))
    .map((call) => doubtAbout(call, history.rules, use.arguments))
    .find(Boolean);
}

export function statePart(wanted: JsonObject, history: History): GoalPart {
  const replay = new StateReplay(history.initialState);
  const stateAfter = (turn: number): JsonObject => replay.after(turn, history.input.events);
  const isMet = untilChanged((state: JsonObject) => hasFields(wanted, state));
  const isNearlyMet = untilChanged((state: JsonObject) => hasFields(wanted, state, 'lenient'));
  return {
    isDone: () => isNearlyMet(stateAfter(Infinity)),
    metAfter: (turn) => Number(isMet(stateAfter(turn))),
    status() {
      const state = stateAfter(Infinity);
      const isNearMatch = !isMet(state) && isNearlyMet(state);
      return {
        parts: 1,
        partsMet: Number(isMet(state)),
        undecided: isNearMatch,
        reasons: () => [
          withAdvice({ reason: `the state has ${describeDifferences(differences(wanted, state))}` }, isNearMatch),
        ],
      };
    },
  };
}

function withAdvice(miss: Miss, isNearMatch: boolean): Miss {
  return isNearMatch ? { ...miss, reason: `${miss.reason}. ${NEAR_MATCH_ADVICE}` } : miss;
}

/** Fails the goal for writes that nobody asked for. With none, it counts as a part only if the goal has "*". */
export function writesPart(goal: StructuredGoal, history: History): GoalPart {
  const isWritten = OTHER_WRITES in goal;
  const writesAmong = untilChanged((_count: number) => unaskedWrites(goal, history));
  const writes = (): UnaskedWrites => writesAmong(history.calls.length);
  const metAfter = (turn: number): number => {
    const [first] = writes().forbidden;
    return Number(isWritten && !(first && first.turn <= turn));
  };
  return {
    isDone: () => writes().forbidden.length === 0,
    metAfter,
    status() {
      const { forbidden, undecided, unknown: others } = writes();
      // A tool that fails the goal is not also listed as one of unknown effect, for a repeat that changed nothing.
      const unknown = others.filter(({ name }) => !forbidden.some((call) => call.name === name));
      if (forbidden.length === 0 && undecided.length > 0)
        return {
          parts: 1,
          partsMet: 0,
          undecided: true,
          unknown,
          reasons: () => undecided.map((call) => ({ reason: doubtAboutWrite(call), turn: call.turn })),
        };
      const reasonFor = ({ name, args, turn }: Call): Miss => ({
        reason: `${name} was called with ${show(args)} at turn ${turn}, a write that the goal does not ask for. If it is harmless, list it under allow.`,
        turn,
      });
      const parts = Number(isWritten || forbidden.length > 0);
      return { parts, partsMet: metAfter(Infinity), unknown, reasons: () => forbidden.map(reasonFor) };
    },
  };
}

function doubtAboutWrite({ name, turn }: Call): string {
  return `${name} was called at turn ${turn}, and the scenario lists it under undecided_writes. If the policy calls for it here, move it to allow. If not, delete it there.`;
}

export function checkerPart(spec: CheckerSpec, history: History): GoalPart {
  const findingAfter = untilChanged((_count: number) => decide(spec, history, 0));
  const isDone = (): boolean => findingAfter(history.input.events.length).outcome === 'pass';
  const passes = (prefix: History): boolean => runChecker(spec, prefix, 0).outcome === 'pass';
  let metFrom: number | undefined;
  return {
    isDone,
    metAfter(turn) {
      // Asking after every turn would take time that grows with the square of the length.
      metFrom ??= isDone() ? history.turnFromWhich(passes, 1) : Infinity;
      return Number(turn >= metFrom);
    },
    status() {
      const {
        outcome,
        judged,
        reason = `the checker ${splitSpec(spec).name} did not pass`,
      } = findingAfter(history.input.events.length);
      return {
        parts: 1,
        partsMet: Number(isDone()),
        undecided: outcome === 'undecided',
        judged,
        reasons: () => [{ reason }],
      };
    },
  };
}

/** Computes again only when the argument differs from the last one. */
function untilChanged<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  let last: { key: Key; value: Value } | undefined;
  return (key) => {
    if (!last || last.key !== key) last = { key, value: compute(key) };
    return last.value;
  };
}
