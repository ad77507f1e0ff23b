// The id that ties a label to the conversation that its rater read.

import { type ConversationRecord, isRichEvent } from '../../record/record.ts';
import { formerlyMasked } from '../../redact/former-masking.ts';
import { conversationKey, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { original } from '../../store/withheld.ts';
import { digestText } from '../../util/digest.ts';
import { REALISM } from '../metrics/index.ts';
import type { LabelSample } from './samples.ts';

/** Whether the run has every sampled conversation, word for word. */
export function containsSample(run: StoredRun, sample: LabelSample): boolean {
  const results = resultsByKey(run);
  return sample.items.every((item) => {
    if (item.run === run.id) return true;
    const result = results.get(conversationKey(item));
    return result !== undefined && hasId(sample, run, result, item.id);
  });
}

/** Computed from the conversation as stored, so it needs no key and reveals nothing about a credential. */
export function itemId(sample: LabelSample, run: StoredRun, result: Result): string {
  return computeId(sample, run, run.storedConversation(result));
}

/** 0.1.0 stored some credentials that are now withheld, and its ids cover them. */
export function hasId(sample: LabelSample, run: StoredRun, result: Result, id: string): boolean {
  const stored = run.storedConversation(result);
  return (
    computeId(sample, run, stored) === id || ('withheld' in stored && computeId(sample, run, original(stored)) === id)
  );
}

/**
 * Stored labels depend on this, so it must never change. It leaves out who gave the verdict: a conversation that
 * is scored again keeps its labels. The letter keeps a spreadsheet from reading the id as a number.
 */
function computeId({ criterion, covers, rubrics }: LabelSample, run: StoredRun, stored: ConversationRecord): string {
  const record = formerlyMasked(stored);
  const { scenario, replicate, facts, ending } = record;
  const events = record.events.flatMap((event): unknown[][] => {
    if (event.type === 'tool') return [[event.name, event.args, event.result, event.error]];
    if (event.type === 'observation') return [[event.state]];
    return event.type === 'user' || event.type === 'agent' ? [[event.type, event.text]] : [];
  });
  const realism = criterion === REALISM ? [covers.suite, covers.simulated_user, ending] : [];
  const task = [criterion, scenario, replicate, run.scenarios().get(scenario)?.digest, facts, rubrics];
  // Format version 1 had no such events, so its ids stay as they were.
  const rich = record.events
    .filter(isRichEvent)
    .map((event) => [event.turn, event.visit, event.type === 'tool' ? event.by : 'parts' in event && event.parts]);
  return `c${digestText(JSON.stringify([task, events, realism, ...rich]))}`;
}

export function resultsByKey(run: StoredRun): Map<string, Result> {
  return new Map(run.results().map((result) => [conversationKey(result), result]));
}
