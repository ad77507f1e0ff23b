import type { Day } from './calendar.ts';
import { sortSentences } from './language/sentences.ts';
import { type Limits, limitsIn } from './limits.ts';
import { topicAsked } from './questions.ts';
import { hear, type Trip } from './trip.ts';

export interface Message {
  role: 'user' | 'assistant';
  content: string;
}

/**
 * Reads the conversation afresh at every turn, so the agent holds no state of its own.
 * The trip is always read from the start. Limits are read from the user's last `window` messages.
 */
export function recall(messages: readonly Message[], today: Day, window: number): { trip: Trip; limits: Limits } {
  const trip: Trip = {};
  const limitsByTurn: Limits[] = [];
  for (const [index, { role, content }] of messages.entries()) {
    if (role !== 'user') continue;
    const asked = topicAsked(messages[index - 1]?.content ?? '');
    const { statements } = sortSentences(content);
    for (const text of statements) hear(trip, { text, asked, today });
    limitsByTurn.push(Object.assign({}, ...statements.map(limitsIn)));
  }
  return { trip, limits: Object.assign({}, ...limitsByTurn.slice(-window)) };
}
