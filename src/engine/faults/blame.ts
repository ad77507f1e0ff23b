import { isFaulted } from '../../record/injected-fault.ts';
import type { ConversationRecord } from '../../record/record.ts';
import { statusesIn } from '../../tools/error-chain.ts';

/**
 * An agent that breaks down on an injected 503 looks like one whose provider is down. This tells them apart over the
 * attempts at one conversation: the failure quotes the injected error, or it comes right after one in every attempt.
 */
export class FaultBlame {
  #hasAlwaysFollowed = true;

  /** Gives the record with the failure as the agent's, if that is known by now. */
  review(record: ConversationRecord, isLastAttempt: boolean): ConversationRecord | undefined {
    const { ending, error = '', events } = record;
    const turn = events.at(-1)?.turn;
    const calls = (ending === 'infrastructure_error' ? events : [])
      .filter(isFaulted)
      .filter((call) => call.turn === turn && (call.fault.kind === 'error' || call.fault.kind === 'timeout'));
    // A provider's rate limit may strike at the same place every time.
    const isThrottled = statusesIn(error).includes(429) && calls.every((call) => call.error_fields?.status !== 429);
    this.#hasAlwaysFollowed &&= calls.length > 0 && !isThrottled;
    // A message that names no tool, such as "Service Unavailable", could be the provider's too.
    const isQuoted = calls.some((call) => call.error?.includes(call.name) && error.includes(call.error));
    const isKnown = isQuoted || (isLastAttempt && this.#hasAlwaysFollowed);
    return isKnown ? { ...record, ending: 'agent_error', error_code: 'agent_failed' } : undefined;
  }
}
