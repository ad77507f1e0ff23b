import type { RecordEvent, UserEvent } from '../../record/record.ts';

/** A message of the user's, with what the agent had said since the one before. The last has no message. */
export interface Exchange {
  after: string;
  user?: UserEvent;
  /** The turn of the user's message, or the one that it would have had. */
  turn: number;
}

/** Messages that one side sent in a row become one, since the engine takes turns. */
export function listExchanges(events: readonly RecordEvent[]): Exchange[] {
  const exchanges: Exchange[] = [];
  let after = '';
  for (const event of events) {
    if ((event.type !== 'user' && event.type !== 'agent') || !event.text.trim()) continue;
    const text = event.text.trim();
    const last = exchanges.at(-1)?.user;
    if (event.type === 'agent') after = after ? `${after}\n\n${text}` : text;
    else if (last && !after && event.source === 'logged') last.text += `\n${text}`;
    else {
      exchanges.push({ after, user: { ...event, text }, turn: event.turn });
      after = '';
    }
  }
  return [...exchanges, { after, turn: (events.at(-1)?.turn ?? 0) + 1 }];
}
