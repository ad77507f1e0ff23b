import { cityByCode } from '../backend/cities.ts';
import { type Day, spoken } from './calendar.ts';
import { hear, type Trip } from './trip.ts';

/** Answers "We said the 15th, right?" from what was really said. */
export function checkRecollection(text: string, trip: Trip, today: Day): string | undefined {
  const believed = structuredClone(trip);
  hear(believed, { text, asked: undefined, today });
  const facts = {
    to: trip.to && `you are going to ${cityByCode(trip.to).name}`,
    from: trip.from && `you fly from ${cityByCode(trip.from).name}`,
    depart: trip.depart && `you ${trip.flight ? 'leave' : 'check in'} on ${spoken(trip.depart)}`,
    return: trip.return && `you come back on ${spoken(trip.return)}`,
    nights: trip.nights && `you stay ${trip.nights} nights`,
  };
  const keys = Object.keys(facts) as (keyof typeof facts)[];
  const mistaken = keys.find((key) => facts[key] && believed[key] !== trip[key]);
  return mistaken && `No, ${facts[mistaken]}.`;
}
