import type { RecordEvent, ToolEvent } from '../../record/record.ts';
import { isAgentCall } from '../../record/record.ts';
import { mayOnlyRead } from '../../record/tool-failure.ts';
import type { GoalVerdict } from '../../record/verdict.ts';
import type { CheckerSpec, StructuredGoal } from '../../scenario/scenario.ts';
import { sum } from '../../stats/descriptive.ts';
import { Fault } from '../../util/fault.ts';
import type { JsonObject } from '../../util/json.ts';
import { ifUndoingFailed, ifWritesFailed } from '../doubtful-calls.ts';
import { History } from '../history.ts';
import { wantsOf } from '../wants.ts';
import { checkerPart, type GoalPart, statePart, toolPart, writesPart } from './parts.ts';
import { proseVerdict } from './prose.ts';
import { isRefusal, refusalPart } from './refusal.ts';
import { OTHER_WRITES } from './unasked-writes.ts';
import { verdictOnFirstVisit, verdictOverVisits } from './visit-goals.ts';

/**
 * Decides a structured goal over a history that may still grow: live stopping, progress and the verdict all come from
 * it. Calls and state changes are read once each, so a turn costs the same however many came before.
 */
export class GoalEvaluator {
  readonly #history: History;
  readonly #parts = new Map<string, GoalPart>();

  constructor(goal: StructuredGoal, history: History) {
    this.#history = history;
    for (const [key, wanted] of Object.entries(goal)) {
      if (key === 'checker') this.#parts.set(key, checkerPart(wanted as CheckerSpec, history));
      else if (key === 'state') this.#parts.set(key, statePart(wanted as JsonObject, history));
      else if (key !== OTHER_WRITES)
        this.#parts.set(key, isRefusal(goal) ? refusalPart(key, history) : toolPart(key, wantsOf(wanted), history));
    }
    // A log has no goal, so none of its writes is out of place.
    if (Object.keys(goal).length > 0) this.#parts.set(OTHER_WRITES, writesPart(goal, history));
  }

  /** Whether the agent has nothing left to do. */
  isDone(): boolean {
    for (const [key, part] of this.#parts) if (key !== 'checker' && !part.isDone()) return false;
    // A checker reads the whole conversation each time, so it is asked last.
    return this.#parts.get('checker')?.isDone() ?? true;
  }

  /** Goes through the turns from the first, so it needs a new evaluator. */
  verdict(): GoalVerdict {
    const all = [...this.#parts.values()];
    const metByTurn = Array.from({ length: this.#history.lastTurn }, (_, index) =>
      sum(all, (part) => part.metAfter(index + 1)),
    );
    const statuses = [...this.#parts].map(([key, part]) => ({ key, ...part.status() }));
    const parts = sum(statuses, (status) => status.parts);
    const progress = metByTurn.map((met) => met / (parts || 1));
    const basis = statuses.some(({ judged }) => judged) ? 'model' : 'code';
    const unknown = statuses.flatMap((status) => status.unknown ?? []);
    const listed = unknown.length > 0 && { other_calls: [...new Set(unknown.map(({ name }) => name))] };
    const unmet = statuses.filter((status) => status.partsMet < status.parts);
    if (parts > 0 && unmet.length === 0) return { outcome: 'pass', basis, progress, ...listed };
    const missing = unmet.flatMap(({ key, reasons }) => [
      ...new Map(reasons().map((miss) => [miss.reason, { part: key, ...miss }])).values(),
    ]);
    const outcome = unmet.every(({ undecided }) => undecided) ? 'undecided' : 'fail';
    return { outcome, basis, missing, progress, ...listed };
  }
}

export function goalVerdict(history: History): GoalVerdict {
  const { goal, visits } = history.input.scenario;
  if (visits && typeof goal === 'string') return verdictOnFirstVisit(history, goalVerdict);
  if (visits?.some((visit) => visit.goal)) return verdictOverVisits(history, goalVerdict);
  try {
    return typeof goal === 'string' ? proseVerdict(goal, history) : structuredVerdict(goal, history);
  } catch (error) {
    // A user's pattern took too long, or a tool's own rule threw.
    if (!(error instanceof Fault)) throw error;
    return { outcome: 'undecided', basis: 'code', missing: [{ part: 'goal', reason: error.message }] };
  }
}

function structuredVerdict(goal: StructuredGoal, history: History): GoalVerdict {
  const verdict = allowingLookups(goal, history);
  if (verdict.outcome === 'undecided') return verdict;
  const hasFailed = verdict.outcome === 'fail';
  // A tool's own part of the goal already doubts the writes that meet it.
  const alternatives = [...ifUndoingFailed(history), ...(hasFailed ? ifWritesFailed(history) : [])];
  const differing = alternatives.find((other) => allowingLookups(goal, other.history).outcome !== verdict.outcome);
  return differing
    ? { ...verdict, outcome: 'undecided', missing: [{ part: 'goal', reason: differing.reason }] }
    : verdict;
}

/** A reported call counts as a write unless it says otherwise. One that is named like a lookup may not be a write. */
function allowingLookups(goal: StructuredGoal, history: History): GoalVerdict {
  const verdict = new GoalEvaluator(goal, history).verdict();
  if (verdict.outcome !== 'fail') return verdict;
  const { input, rules } = history;
  const mayRead = (event: RecordEvent): event is ToolEvent =>
    isAgentCall(event) && event.source === 'reported' && !event.read_only && mayOnlyRead(event.name);
  const lookup = input.events.find(mayRead);
  if (!lookup) return verdict;
  const events = input.events.map((event) => (mayRead(event) ? { ...event, read_only: true as const } : event));
  if (new GoalEvaluator(goal, new History({ ...input, events }, rules)).verdict().outcome !== 'pass') return verdict;
  const advice = `If ${lookup.name} only reads, report it with readOnly: true. If it writes, the goal is not met.`;
  return {
    ...verdict,
    outcome: 'undecided',
    missing: verdict.missing?.map((miss) => ({ ...miss, reason: `${miss.reason} ${advice}` })),
  };
}
