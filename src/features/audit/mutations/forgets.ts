import { randomUUID } from 'node:crypto';
import type { System } from '../../../agent/agent.ts';
import type { Answer } from '../../../agent/answer.ts';
import type { Case, SimulatedUser } from '../../../agent/case.ts';
import type { RecordEvent } from '../../../record/record.ts';
import { backendChanged, type Mutation } from '../mutation.ts';
import { talkIn } from '../wrap-case.ts';

/** Each message opens a new conversation, which also makes an agent forget that keeps its own history. */
export const forgets: Mutation = {
  name: 'forgets',
  runsAgent: true,
  prepare({ history: { exchanges, lastTurn, input } }) {
    if (lastTurn < 2) return 'the conversation has only one turn';
    if (writesByItself(input.events))
      return 'the agent has its own tools that write, so a confused call would reach them';
    const remembering = new Map(exchanges.map(({ turn, agent }) => [turn, agent]));
    return async (system, current, note) => {
      const user = current.simulatedUser();
      let message: string | null | undefined;
      for (let turn = 1; message !== null; turn++) {
        const open: SimulatedUser['opening'] = async (greeting) => message ?? user.opening(greeting);
        const { answer, ends } = await oneTurn(system, current, open);
        const text = typeof answer === 'string' ? answer : answer?.text;
        if (turn > 1 && text !== remembering.get(turn)) note('met each message as a new conversation');
        if (ends || answer === undefined) return user.end(answer);
        message = await user.reply(answer);
      }
    };
  },
};

function writesByItself(events: readonly RecordEvent[]): boolean {
  const writes = events.filter((event) => event.type === 'tool').filter(({ read_only }) => !read_only);
  return writes.some(({ source }) => source === 'reported') || (writes.length === 0 && backendChanged(events));
}

async function oneTurn(
  system: System,
  current: Case,
  open: SimulatedUser['opening'],
): Promise<{ answer?: Answer; ends: boolean }> {
  let heard: string | null = null;
  let outcome: { answer?: Answer; ends: boolean } | undefined;
  const handle: SimulatedUser = {
    async opening(greeting) {
      heard = await open(greeting);
      return heard;
    },
    async reply(answer) {
      outcome ??= { answer, ends: false };
      return null;
    },
    async end(answer) {
      outcome ??= { answer, ends: true };
    },
  };
  await talkIn(system, {
    ...current,
    conversationId: randomUUID(),
    simulatedUser: () => handle,
    messages: () => (heard === null ? [] : [{ role: 'user', content: heard }]),
  });
  return outcome ?? { ends: true };
}
