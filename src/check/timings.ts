import { isAgentCall, type RecordEvent } from '../record/record.ts';
import type { Finding } from './checker.ts';
import { History } from './history.ts';

/** Only what was timed is listed, so no `ms` is ever missing. */
export interface Timings {
  /** The agent's own time for each answer, with its tools and without Sparring's waits. */
  readonly answers: readonly { readonly turn: number; readonly ms: number }[];
  /** The calls that Sparring ran, but for those that met an injected fault. */
  readonly toolCalls: readonly { readonly name: string; readonly turn: number; readonly ms: number }[];
  /** The turns whose answers have no time, because a cassette answered a call to a tool or to the agent's model. */
  readonly replayed: readonly number[];
}

export function readTimings(events: readonly RecordEvent[]): Timings {
  const answers = events.filter((event) => event.type === 'agent');
  return {
    answers: answers.flatMap(({ turn, restored_ms, ms = restored_ms }) => (ms === undefined ? [] : { turn, ms })),
    toolCalls: events
      .filter(isAgentCall)
      .flatMap(({ name, turn, span_ms, fault }) =>
        span_ms && !fault ? { name, turn, ms: span_ms[1] - span_ms[0] } : [],
      ),
    replayed: answers.flatMap(({ turn, replayed }) => (replayed ? turn : [])),
  };
}

/**
 * Decides a check that reads timings. Other conversations may have held an answer up, so a failure stands only if the
 * check also fails with that time taken out.
 */
export function unlessCrowded(finding: Finding, history: History, check: (history: History) => Finding): Finding {
  const { input, rules } = history;
  const isCrowded = input.events.some((event) => event.type === 'agent' && event.crowded_ms);
  if (finding.outcome !== 'fail' || !isCrowded) return finding;
  const atMinimum = check(new History({ ...input, events: input.events.map(withMinimumTime) }, rules));
  if (atMinimum.outcome === 'fail') return atMinimum.turn === finding.turn ? finding : atMinimum;
  const reason =
    'other conversations kept this process busy, and may have made the answer late. Time it with: sparring run --concurrency 1';
  return { outcome: 'undecided', reason };
}

function withMinimumTime(event: RecordEvent): RecordEvent {
  if (event.type !== 'agent' || !event.crowded_ms) return event;
  return { ...event, ms: (event.ms ?? event.restored_ms ?? 0) - event.crowded_ms, crowded_ms: undefined };
}

/** A replayed answer may have been the slow one, so a check on timings cannot pass beside it. */
export function unjudgedReplay({ replayed }: Timings, statedAt: number): Finding | undefined {
  const turn = replayed.find((one) => one >= statedAt);
  if (turn === undefined) return undefined;
  const reason = `the answer at turn ${turn} has no time, because one of its calls was replayed. Time it with: sparring run --record`;
  return { outcome: 'undecided', reason };
}
