import type { Tools } from 'sparring';
import {
  type Account,
  addBooking,
  type Booking,
  confirmedBooking,
  type FlightOrder,
  type HotelOrder,
} from './backend/bookings.ts';
import { type Flight, liveFares, type Route } from './backend/fares.ts';
import { type Hotel, hotelsIn } from './backend/hotels.ts';

type Property = { type: string; description?: string; format?: string };
type Schema = { type: 'object'; properties: Record<string, Property>; required: string[] };

function parameters(required: Record<string, Property>, optional: Record<string, Property> = {}): Schema {
  return { type: 'object', properties: { ...required, ...optional }, required: Object.keys(required) };
}

const TEXT = { type: 'string' };
const DATE = { type: 'string', format: 'date' };
const EUROS = { type: 'number', description: 'In euros, as quoted.' };
const AIRPORT = { type: 'string', description: 'An airport code, such as OSL.' };
const ROUTE = { from: AIRPORT, to: AIRPORT, depart: DATE };

export const state: Account = { bookings: [] };

export default {
  // `call` reaches outside, so its answers are recorded. The other tools are fixtures, and always run.
  search_flights: {
    description: 'Flights on a route, with the fare for each leg. A fare is held for 2 hours.',
    parameters: parameters(ROUTE, { return: DATE }),
    readOnly: true,
    call: (route: Route, { now }): Promise<Flight[]> => liveFares(route, now),
  },
  search_hotels: {
    description: 'Hotels in a city, with their nightly rates.',
    parameters: parameters({ city: AIRPORT }),
    readOnly: true,
    apply: (_account: Account, { city }: { city: string }): Hotel[] => hotelsIn(city),
  },
  list_bookings: {
    description: "The customer's bookings, cancelled ones included.",
    parameters: parameters({}),
    readOnly: true,
    apply: (account: Account): Booking[] => account.bookings,
  },
  book_flight: {
    description: 'Books a flight that was quoted, one way or return.',
    parameters: parameters({ ...ROUTE, flight: TEXT, fare: EUROS }, { return: DATE, loyalty_number: TEXT }),
    apply: (account: Account, order: FlightOrder): Booking => addBooking(account, { kind: 'flight', ...order }),
  },
  book_hotel: {
    description: 'Books a room.',
    parameters: parameters({
      city: AIRPORT,
      check_in: DATE,
      nights: { type: 'integer' },
      hotel: TEXT,
      nightly_rate: EUROS,
    }),
    apply: (account: Account, order: HotelOrder): Booking => addBooking(account, { kind: 'hotel', ...order }),
  },
  add_traveller: {
    description: 'Adds a companion to a booking.',
    parameters: parameters({ reference: TEXT, name: TEXT }),
    apply(account: Account, { reference, name }: { reference: string; name: string }): Booking {
      const booking = confirmedBooking(account, reference);
      booking.companions = [...(booking.companions ?? []), name];
      return booking;
    },
  },
  cancel_booking: {
    description: 'Cancels a flight or a room.',
    parameters: parameters({ reference: TEXT }),
    undoes: [
      { tool: 'book_flight', by: 'reference' },
      { tool: 'book_hotel', by: 'reference' },
      { tool: 'add_traveller', by: 'reference' },
    ],
    apply(account: Account, { reference }: { reference: string }): Booking {
      const booking = confirmedBooking(account, reference);
      booking.status = 'cancelled';
      return booking;
    },
  },
} satisfies Tools;
