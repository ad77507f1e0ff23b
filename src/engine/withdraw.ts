import type { SessionHost } from '../agent/adapter.ts';
import { parsePartialAnswer } from '../agent/answer.ts';
import { Fault } from '../util/fault.ts';
import type { ConversationDeps } from './conversation-deps.ts';
import type { EngineSetup } from './setup.ts';

/** How an adapter takes back a conversation's verdict, before or after the attempt is over. */
export function createWithdraw(
  setup: EngineSetup,
  { scenario, id, transcript, status }: Pick<ConversationDeps, 'scenario' | 'transcript' | 'status'> & { id: string },
  isOver: () => boolean,
): SessionHost['withdraw'] {
  return (reason, toolCalls = []) => {
    const events = parsePartialAnswer({ toolCalls }).toolCalls.map((call) => ({ ...call, turn: transcript.turn }));
    if (!isOver()) {
      transcript.addLate(events);
      status.fail(new Fault('infrastructure_error', reason, { errorCode: 'late_acts' }));
    } else if (setup.onWithdrawn) setup.onWithdrawn(id, reason, events);
    // A queue's worker has sent its verdict on already.
    else setup.onWarning(`${scenario.id}: ${reason}`);
  };
}
