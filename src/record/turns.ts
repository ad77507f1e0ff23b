import type { RecordEvent } from './record.ts';

/** The events of each turn, from the greeting's turn 0. */
export function splitIntoTurns(events: readonly RecordEvent[]): RecordEvent[][] {
  const turns: RecordEvent[][] = [[]];
  for (const event of events) {
    turns[event.turn] ??= [];
    turns[event.turn]?.push(event);
  }
  return turns;
}
