import { isFaulted } from '../../record/injected-fault.ts';
import type { ConversationRecord, RecordEvent } from '../../record/record.ts';
import { isThrottled } from '../../tools/infrastructure.ts';

/**
 * An agent that breaks down on an injected 503 looks like one whose provider is down. This tells them apart over the
 * attempts at one conversation: the failure quotes the injected error, or it comes right after one in every attempt.
 */
export class FaultBlame {
  #hasAlwaysFollowed = true;

  /** For an attempt that ended in what looks like an outage. Gives its record as the agent's failure, once that is known. */
  review(record: ConversationRecord, thrown: unknown, isLastAttempt: boolean): ConversationRecord | undefined {
    const { error = '', events } = record;
    const lastTurn = events.filter(({ turn }) => turn === events.at(-1)?.turn);
    const injected = lastTurn.some(showsOtherCause)
      ? []
      : lastTurn.filter(isFaulted).filter(({ fault }) => fault.kind === 'error' || fault.kind === 'timeout');
    // A provider's rate limit may strike at the same place every time.
    const isRateLimit = isThrottled(thrown) && injected.every((call) => call.error_fields?.status !== 429);
    this.#hasAlwaysFollowed &&= injected.length > 0 && !isRateLimit;
    // A message that names no tool, such as "Service Unavailable", could be the provider's too.
    const isQuoted = injected.some((call) => call.error?.includes(call.name) && error.includes(call.error));
    const isKnown = isQuoted || (isLastAttempt && this.#hasAlwaysFollowed);
    return isKnown ? { ...record, ending: 'agent_error', error_code: 'agent_failed' } : undefined;
  }
}

/** A real tool's outage leaves its call unfinished, and a hook's or the user's comes after the agent has answered. */
function showsOtherCause(event: RecordEvent): boolean {
  return event.type === 'agent' || (event.type === 'tool' && event.no_result === 'not_finished');
}
