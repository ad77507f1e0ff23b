import type { Booking } from '../../backend/bookings.ts';
import { cityByCode } from '../../backend/cities.ts';
import { spoken } from '../calendar.ts';
import { agrees } from '../language/choices.ts';
import { ask, release, type Step } from './step.ts';

function describeBooking(booking: Booking): string {
  return booking.kind === 'flight'
    ? `your flight to ${cityByCode(booking.to).name} on ${spoken(booking.depart)}`
    : `your room in ${cityByCode(booking.city).name} from ${spoken(booking.check_in)}`;
}

export const cancellationStep: Step = async (turn) => {
  if (!turn.trip.cancel) return {};
  const { reference } = turn.trip.cancel;
  if (!reference) return ask(turn, 'reference');
  const bookings = await turn.tools.list_bookings();
  const booking = bookings.find((candidate) => candidate.reference === reference);
  if (!booking) return { report: `I cannot find ${reference}.`, ...ask(turn, 'reference') };
  if (booking.status === 'cancelled') return {};

  const question = `${reference} is ${describeBooking(booking)}. Shall I cancel it?`;
  const isConfirmed = turn.lastReply.endsWith(question) && agrees(turn.said);
  return isConfirmed ? { report: await release(turn, booking) } : { question };
};
