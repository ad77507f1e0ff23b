import { cityByCode } from '../../backend/cities.ts';
import type { Flight, Route } from '../../backend/fares.ts';
import { spoken } from '../calendar.ts';
import type { Option } from '../language/choices.ts';
import type { Limits } from '../limits.ts';
import { accepted, proposal } from './offers.ts';
import { ask, release, type Step } from './step.ts';

function describeRoute(route: Route): string {
  const back = route.return ? `back on ${spoken(route.return)}` : 'one way';
  return `${cityByCode(route.from).name} to ${cityByCode(route.to).name} on ${spoken(route.depart)}, ${back}`;
}

function asOption({ flight, time, stops, fare }: Flight): Option {
  return { name: flight, detail: `${time}, ${stops === 0 ? 'direct' : `${stops} stop`}`, price: fare };
}

function suits({ detail }: Option, { directOnly, notBefore = '' }: Limits): boolean {
  return detail >= notBefore && (!directOnly || detail.includes('direct'));
}

export const flightStep: Step = async (turn) => {
  const { trip, limits, tools, variation } = turn;
  if (!trip.flight) return {};
  if (!trip.to) return ask(turn, 'to');
  if (!trip.from) return ask(turn, 'from');
  if (!trip.depart) return ask(turn, 'depart');
  if (trip.return === undefined) return ask(turn, 'return');
  if (turn.isMember && trip.loyaltyNumber === undefined) return ask(turn, 'loyaltyNumber');

  const route: Route = {
    from: trip.from,
    to: trip.to,
    depart: trip.depart,
    ...(trip.return && { return: trip.return }),
  };
  const journey = describeRoute(route);
  const earlier = turn.booked.find((booking) => booking.kind === 'flight');
  if (earlier && describeRoute(earlier) === journey) return {};

  const heading = `Flights from ${journey}${earlier ? `, in place of ${earlier.reference}` : ''}`;
  const offer = { heading, unit: 'a leg', cap: limits.fare };
  const option = accepted(turn, offer);
  if (!option || !suits(option, limits)) {
    const flights = await tools.search_flights(route);
    const options = flights.map(asOption).filter((candidate) => suits(candidate, limits));
    if (options.length === 0) return { question: 'No flight fits those times. How early could you leave?' };
    return { question: proposal(turn, offer, options) };
  }

  const loyalty = trip.loyaltyNumber && { loyalty_number: trip.loyaltyNumber };
  const booking = await tools.book_flight({ ...route, flight: option.name, fare: option.price, ...loyalty });
  turn.booked.push(booking);
  const cancelled = await release(turn, earlier);
  const done = variation.wording(['I have booked', 'Done, I booked', 'You are booked on']);
  return {
    report: `${cancelled}${done} ${option.name} from ${journey}, at EUR ${option.price} a leg. Your reference is ${booking.reference}.`,
  };
};
