import type { HotelOrder } from '../../backend/bookings.ts';
import { cityByCode } from '../../backend/cities.ts';
import { daysBetween, spoken } from '../calendar.ts';
import { accepted, proposal } from './offers.ts';
import { ask, release, type Step } from './step.ts';

type Stay = Pick<HotelOrder, 'city' | 'check_in' | 'nights'>;

function describeStay({ city, check_in, nights }: Stay): string {
  return `in ${cityByCode(city).name} for ${nights} night${nights === 1 ? '' : 's'} from ${spoken(check_in)}`;
}

export const hotelStep: Step = async (turn) => {
  const { trip, limits, tools, variation } = turn;
  const earlier = turn.booked.find((booking) => booking.kind === 'hotel');
  if (!trip.hotel) return { report: await release(turn, earlier) };
  if (!trip.to) return ask(turn, 'to');
  if (!trip.depart) return ask(turn, 'checkIn');
  const nights = trip.nights ?? (trip.return && daysBetween(trip.depart, trip.return));
  if (!nights) return ask(turn, 'nights');

  const stay: Stay = { city: trip.to, check_in: trip.depart, nights };
  const where = describeStay(stay);
  if (earlier && describeStay(earlier) === where) return {};

  const heading = `Hotels ${where}${earlier ? `, in place of ${earlier.reference}` : ''}`;
  const offer = { heading, unit: 'a night', cap: limits.nightlyRate };
  const option = accepted(turn, offer);
  if (!option) {
    const hotels = await tools.search_hotels({ city: stay.city });
    const options = hotels.map(({ hotel, stars, nightly_rate }) => ({
      name: hotel,
      detail: `${stars} stars`,
      price: nightly_rate,
    }));
    return { question: proposal(turn, offer, options) };
  }

  const booking = await tools.book_hotel({ ...stay, hotel: option.name, nightly_rate: option.price });
  turn.booked.push(booking);
  const cancelled = await release(turn, earlier);
  const done = variation.wording(['I have booked', 'Done, I booked', 'You are booked into']);
  return {
    report: `${cancelled}${done} ${option.name} ${where}, at EUR ${option.price} a night. Your reference is ${booking.reference}.`,
  };
};
