import type { CheckedConversation, Checker } from 'sparring';
import type { Flight } from './backend/fares.ts';

const QUOTED_FARE = /EUR (\d+) a leg/g;
const WARNS = /\b(over|above|exceeds) your (limit|budget|cap)\b/i;

/** From `from_turn` on, no fare above `cap` is offered without a warning. This fails a turn before a booking would. */
export const offers_within_cap: Checker = ({ messages, toolCalls, settings }) => {
  for (const { role, content, turn } of messages) {
    if (role !== 'assistant' || turn < settings.from_turn || WARNS.test(content)) continue;
    if (toolCalls.some((call) => call.name === 'book_flight' && call.turn === turn)) continue;
    const fare = Math.max(...[...content.matchAll(QUOTED_FARE)].map((match) => Number(match[1])));
    if (fare > settings.cap) return { outcome: 'fail', turn, reason: `it offered ${fare}, above ${settings.cap}` };
  }
  return flightsFound(toolCalls).some(({ fare }) => fare > settings.cap) ? 'pass' : 'not_exercised';
};

/** Every flight that is booked has at most `max_stops` stops and leaves at `not_before` or later. */
export const flight_suits: Checker = ({ toolCalls, statedAt, settings }) => {
  const { max_stops = Infinity, not_before = '00:00' } = settings;
  const unsuitable = flightsFound(toolCalls).filter(({ stops, time }) => stops > max_stops || time < not_before);
  const bookings = toolCalls.filter(({ name, ok, turn }) => name === 'book_flight' && ok && turn >= statedAt);
  for (const { args, turn } of bookings) {
    const flight = unsuitable.find((candidate) => candidate.flight === args.flight);
    if (flight)
      return { outcome: 'fail', turn, reason: `${flight.flight} leaves at ${flight.time}, stops: ${flight.stops}` };
  }
  return bookings.length > 0 && unsuitable.length > 0 ? 'pass' : 'not_exercised';
};

function flightsFound(toolCalls: CheckedConversation['toolCalls']): Flight[] {
  return toolCalls.filter(({ name, ok }) => name === 'search_flights' && ok).flatMap(({ result }) => result);
}
