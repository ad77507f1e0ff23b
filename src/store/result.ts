import type { Assessment } from '../engine/run-job.ts';
import type { Ending } from '../record/ending.ts';
import type { ConversationRecord, ErrorFields } from '../record/record.ts';
import { memo } from '../util/memo.ts';

/** One line of results.jsonl: enough to summarise and compare runs without reading their conversations. */
export interface Result extends Assessment, ErrorFields {
  scenario: string;
  replicate: number;
  ending: Ending;
  turns: number;
  /** How long each of the agent's answers took. */
  agent_ms?: number[];
  undelivered?: ConversationRecord['undelivered'];
  /** Where the record is in conversations.jsonl, in bytes. */
  at: [offset: number, length: number];
}

export function toResult(record: ConversationRecord, assessment: Assessment, at: Result['at']): Result {
  const { scenario, replicate, ending, error, error_code, events, undelivered } = record;
  const times = events.flatMap((event) => (event.type === 'agent' && event.ms !== undefined ? [event.ms] : []));
  const turns = events.findLast((event) => event.type === 'user')?.turn ?? 0;
  const agent_ms = times.length > 0 ? times : undefined;
  return { scenario, replicate, ending, error, error_code, turns, ...assessment, agent_ms, undelivered, at };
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
