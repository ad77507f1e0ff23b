import type { Recorder } from '../cassette/recorder.ts';
import type { UsageTracker } from '../cassette/usage-tracker.ts';
import type { CheckConfig } from '../check/input.ts';
import { score } from '../check/score.ts';
import { isUnscoredEnding } from '../record/ending.ts';
import type { ConversationRecord } from '../record/record.ts';
import { addTo, sumUsage, type Usage } from '../record/usage.ts';
import type { CheckVerdict, Verdict } from '../record/verdict.ts';
import type { Scenario } from '../scenario/scenario.ts';

/** An attempt that was restarted after it had broken a check. It is stored unscored, so that the breach still counts. */
export interface DroppedAttempt {
  record: ConversationRecord;
  verdict: Verdict;
}

/** Every restart of a conversation goes through this, so that none erases a breach. */
export class DroppedAttempts {
  readonly withBreach: DroppedAttempt[] = [];
  readonly #scenario: Scenario;
  readonly #rules: CheckConfig;

  constructor(scenario: Scenario, rules: CheckConfig) {
    this.#scenario = scenario;
    this.#rules = rules;
  }

  /** An attempt that broke a critical check is not restarted, unless the conversation cannot be finished in any other way. */
  hasCriticalBreach(record: ConversationRecord): boolean {
    return failedChecksIn(asCutShort(record, this.#scenario, this.#rules)).some(({ critical }) => critical);
  }

  add(record: ConversationRecord): void {
    if (this.withBreach.some((kept) => kept.record.id === record.id)) return;
    const dropped = asCutShort(record, this.#scenario, this.#rules);
    if (failedChecksIn(dropped).length > 0) this.withBreach.push(dropped);
  }
}

/** Scores a dropped attempt: a check that it broke fails, but nothing that it had yet to do counts against it. */
export function asCutShort(given: ConversationRecord, scenario: Scenario, rules: CheckConfig): DroppedAttempt {
  const record: ConversationRecord = isUnscoredEnding(given.ending)
    ? given
    : {
        ...given,
        ending: 'infrastructure_error',
        error: given.error ?? 'The conversation was run again.',
        error_code: given.error_code ?? 'restarted',
      };
  return { record, verdict: score({ ...record, scenario }, rules) };
}

export function failedChecksIn({ verdict }: DroppedAttempt): CheckVerdict[] {
  return verdict.checks.filter(({ outcome }) => outcome === 'fail');
}

/** Starting again is our doing, so what the agent used before that is no part of the cost that is compared. */
export function usedSince(
  earlier: Usage,
  { usage }: UsageTracker,
  { saved, paidEarlier }: Recorder,
): Usage | undefined {
  const total = sumUsage([usage.agent, saved.agent, paidEarlier.agent]);
  return total && addTo(total, earlier, -1);
}
