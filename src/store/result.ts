import type { Assessment } from '../engine/run-job.ts';
import type { Ending } from '../record/ending.ts';
import type { ConversationRecord, ErrorFields } from '../record/record.ts';
import { memo } from '../util/memo.ts';

/** One line of results.jsonl: enough to summarise and compare runs without reading their conversations. */
export interface Result
  extends Assessment,
    ErrorFields,
    Pick<ConversationRecord, 'timed_out_ms' | 'agent_usage' | 'answers_without_usage'> {
  scenario: string;
  replicate: number;
  ending: Ending;
  turns: number;
  /** How long each of the agent's answers took. */
  agent_ms?: number[];
  /** The `crowded_ms` of each of those answers, if any has one. */
  crowded_ms?: number[];
  /** The answers that `agent_ms` leaves out, by their place among all answers, from 0. */
  untimed?: number[];
  /** How many of those have no time because a call was replayed. */
  replayed_answers?: number;
  undelivered?: ConversationRecord['undelivered'];
  /** Where the record is in conversations.jsonl, in bytes. */
  at: [offset: number, length: number];
}

export function toResult(record: ConversationRecord, assessment: Assessment, at: Result['at']): Result {
  const { scenario, replicate, ending, error, error_code, events, undelivered, timed_out_ms, agent_usage } = record;
  const turns = events.findLast((event) => event.type === 'user')?.turn ?? 0;
  const measured = {
    ...answerTimes(record),
    timed_out_ms,
    agent_usage,
    answers_without_usage: record.answers_without_usage,
  };
  return { scenario, replicate, ending, error, error_code, turns, ...assessment, ...measured, undelivered, at };
}

function answerTimes({
  events,
}: ConversationRecord): Pick<Result, 'agent_ms' | 'crowded_ms' | 'untimed' | 'replayed_answers'> {
  const answers = events.filter((event) => event.type === 'agent');
  const times = answers.flatMap(({ ms }) => ms ?? []);
  const replayed = answers.filter((answer) => answer.replayed).length;
  if (times.length + replayed === 0) return {};
  const crowded = answers.flatMap(({ ms, crowded_ms = 0 }) => (ms === undefined ? [] : crowded_ms));
  return {
    agent_ms: times.length > 0 ? times : undefined,
    crowded_ms: crowded.some(Boolean) ? crowded : undefined,
    untimed: times.length < answers.length ? answers.flatMap(({ ms }, at) => (ms === undefined ? at : [])) : undefined,
    replayed_answers: replayed || undefined,
  };
}

/** True or false, or null when the conversation is unscored. */
export function passedOf({ verdict }: Assessment): boolean | null {
  return verdict?.passed ?? null;
}

/** Tells the conversations of one run apart. */
export function conversationKey({ scenario, replicate }: Pick<Result, 'scenario' | 'replicate'>): string {
  return `${scenario}#${replicate}`;
}

const SHARED_PARTS = ['verdict', 'cassette', 'saved', 'reported_models'] as const;
const MAX_REMEMBERED = 1000;

/** Makes results share one copy of each equal part. Those parts are most of a large run's memory. */
export function createDeduplicator(): (result: Result) => Result {
  const known = new Map<string, unknown>();
  return (result) => {
    if (known.size > MAX_REMEMBERED) known.clear();
    for (const part of SHARED_PARTS) {
      if (!result[part]) continue;
      Object.assign(result, { [part]: memo(known, JSON.stringify(result[part]), () => result[part]) });
    }
    return result;
  };
}
