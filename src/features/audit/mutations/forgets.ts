import { randomUUID } from 'node:crypto';
import { isAgentCall, type RecordEvent } from '../../../record/record.ts';
import { hasOwnWrite } from '../live-writes.ts';
import { backendChanged, type Mutation } from '../mutation.ts';

/** Opens a new session for each message, so that even an agent with its own history forgets it. */
export const forgets: Mutation = {
  name: 'forgets',
  runsAgent: true,
  prepare({ history: { exchanges, lastTurn, input } }) {
    if (lastTurn < 2) return 'the conversation has only one turn';
    if (writesByItself(input.events))
      return 'the agent has its own tools that write, so a confused call would reach them';
    const originalAnswers = new Map(exchanges.map(({ turn, agent }) => [turn, agent]));
    return (note) => ({
      async agent(start, open, host) {
        let session = await open(start);
        let turn = 0;
        return {
          greeting: session.greeting,
          async send(message) {
            if (++turn > 1) {
              await session.close?.();
              session = await open({ ...start, conversationId: randomUUID() });
            }
            const reply = await session.send(message);
            if (turn > 1 && reply.text !== originalAnswers.get(host.turn()))
              note('met each message as a new conversation');
            return reply;
          },
          close: () => session.close?.(),
        };
      },
    });
  },
};

function writesByItself(events: readonly RecordEvent[]): boolean {
  const isWrite = (event: RecordEvent): boolean =>
    isAgentCall(event) && !event.read_only && event.source !== 'reported';
  return hasOwnWrite(events) || (!events.some(isWrite) && backendChanged(events));
}
