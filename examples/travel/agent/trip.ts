import { addDays, type Day } from './calendar.ts';
import { findDates } from './language/dates.ts';
import { COUNT, count } from './language/numbers.ts';
import { findPlaces } from './language/places.ts';
import type { Topic } from './questions.ts';

/** What the user has asked for so far. Null means "none", and a missing value "not yet known". */
export interface Trip {
  flight?: boolean;
  hotel?: boolean;
  from?: string;
  to?: string;
  depart?: Day;
  return?: Day | null;
  nights?: number;
  loyaltyNumber?: string | null;
  companion?: { name?: string };
  cancel?: { reference?: string };
}

interface Hearing {
  text: string;
  asked: Topic | undefined;
  today: Day;
}

const COMING_BACK =
  /\b(back|returning|home|until|till|check(ing)?[ -]out)\b|(?<!\ba )\breturn\b(?! (flight|trip|to)\b)/;
const ONE_WAY =
  /(?<!\bnot (a )?)\bone[ -]way\b|\bsingle ticket|\b(no|not|don't|won't)( \w+){0,2} (return|com(e|ing) back)/i;
const NO_HOTEL =
  /\b(no|forget|skip|drop|cancel|without|never mind|(don't|do not|no longer) (need|want))( \w+){0,2} (hotel|room)/i;
const NO_FLIGHT =
  /\b(no|(don't|do not) (need|want) (a|any)) flights?\b(?! (before|over|above|with))|\bby (train|car)\b/i;
const NAME = "\\p{Lu}[\\p{Ll}']+(?:[ -]\\p{Lu}[\\p{L}']+)+";
const COMPANION = 'colleague|wife|husband|partner|friend|son|daughter|mother|father|sister|brother|companion|assistant';
const JOINS = new RegExp(
  `\\b(add|with|for me and|bring\\w*) my (${COMPANION})|\\b(${COMPANION}) .*\\b(coming|joining)`,
  'i',
);
const NAMED = new RegExp(`(?:\\b(?:${COMPANION}),?(?: is)?|\\b[Aa]dd) (${NAME})`, 'u');

function hearWants(trip: Trip, { text, asked }: Hearing): void {
  const both = asked === 'purpose' && /\bboth\b/i.test(text);
  if (both || /\b(flights?|fly|flying|plane|tickets?|one[ -]way)\b/i.test(text)) trip.flight = !NO_FLIGHT.test(text);
  if (both || /\b(hotel|room|accommodation|(place|somewhere) to stay)\b/i.test(text)) trip.hotel = !NO_HOTEL.test(text);
}

function hearPlaces(trip: Trip, { text, asked }: Hearing): void {
  const { from, to, other } = findPlaces(text);
  trip.from = from ?? trip.from;
  trip.to = to ?? trip.to;
  if (other && other !== trip.from && other !== trip.to) {
    const isOrigin = to !== undefined || (asked === 'from' && !/\b(instead|not)\b/i.test(text));
    trip[isOrigin ? 'from' : 'to'] = other;
  }
  if (trip.from === trip.to) trip.from = undefined;
  if (trip.from && !trip.hotel) trip.flight ??= true;
}

function hearDates(trip: Trip, { text, asked, today }: Hearing): void {
  const isReturn = (lead: string): boolean =>
    trip.depart !== undefined &&
    (COMING_BACK.test(lead) || (asked === 'return' && !/\b(leav|depart|out\b|instead|make|move|change)/i.test(text)));
  // "The 14th" means the month that is under discussion.
  const monthStart = trip.depart && `${trip.depart.slice(0, 8)}01`;
  const anchor = /\d(st|nd|rd|th)\b/.test(text) && monthStart && monthStart > today ? monthStart : today;
  const [first, second] = findDates(text, today, (lead) => (isReturn(lead) && trip.depart) || anchor);
  if (first && second) {
    if (/\b(move|change|switch)\b.* from (the )?$/.test(first.lead)) trip.depart = second.day;
    else [trip.depart, trip.return] = [first.day, second.day];
  } else if (first && first.day !== trip.depart) {
    trip[isReturn(first.lead) ? 'return' : 'depart'] = first.day;
  }
  if (trip.return && trip.depart && trip.return < trip.depart) trip.return = undefined;
  if (!second && ONE_WAY.test(text)) trip.return = null;
  else if (asked === 'return' && /^(no|single)\W*$/i.test(text)) trip.return = null;
}

function hearLengthOfStay(trip: Trip, { text, asked }: Hearing): void {
  const bare = asked === 'nights' ? new RegExp(`^\\W*(?:just )?${COUNT}\\b(?: days?|\\W*$)`, 'i').exec(text) : null;
  const nights = (new RegExp(`(?<!\\d |euros? )\\b(?!an? )${COUNT}[ -]nights?\\b`, 'i').exec(text) ?? bare)?.[1];
  if (nights) trip.nights = count(nights);
  if (nights && asked === 'return' && trip.depart) trip.return ??= addDays(trip.depart, count(nights));
}

function hearPeople(trip: Trip, { text, asked }: Hearing): void {
  if (asked === 'loyaltyNumber' || /\b(loyalty|frequent fl[iy]er|membership)\b/i.test(text)) {
    const declined = /\b(no|none|skip|don't|do not)\b/i.test(text) ? null : undefined;
    trip.loyaltyNumber = /\b[A-Z]{0,2}\d{5,}\b/.exec(text)?.[0] ?? trip.loyaltyNumber ?? declined;
  }
  const answer = asked === 'companion' ? new RegExp(`(${NAME})`, 'u').exec(text) : null;
  const name = (NAMED.exec(text) ?? answer)?.[1];
  if (name || JOINS.test(text)) trip.companion = { name: name ?? trip.companion?.name };
  if (/\b(travelling alone|on my own|(isn't|is not|not) (coming|joining))\b/i.test(text)) trip.companion = undefined;
}

/** Updates the trip with one sentence of the user's. What is said later overrides what was said before. */
export function hear(trip: Trip, hearing: Hearing): void {
  const { text } = hearing;
  const reference = /\bBK ?\d{4}\b/i.exec(text)?.[0].toUpperCase().replace(' ', '');
  const cancels = /\b(cancel|call off)\b/i.test(text) && !/\b(don't|do not) cancel|\bcancel (it|that)\b/i.test(text);
  if (cancels && !(trip.hotel && NO_HOTEL.test(text))) trip.cancel ??= {};
  if (trip.cancel && reference && (cancels || !trip.cancel.reference)) trip.cancel.reference = reference;
  // The places and dates in such a sentence describe the old booking.
  if (cancels && trip.cancel) return;
  for (const part of [hearWants, hearPlaces, hearDates, hearLengthOfStay, hearPeople]) part(trip, hearing);
}
