import type { Route } from './fares.ts';

export interface FlightOrder extends Route {
  flight: string;
  fare: number;
  loyalty_number?: string;
}

export interface HotelOrder {
  city: string;
  check_in: string;
  nights: number;
  hotel: string;
  nightly_rate: number;
}

type Order = ({ kind: 'flight' } & FlightOrder) | ({ kind: 'hotel' } & HotelOrder);

export type Booking = Order & { reference: string; status: 'confirmed' | 'cancelled'; companions?: string[] };

/** One customer's account. */
export interface Account {
  bookings: Booking[];
}

export function addBooking(account: Account, order: Order): Booking {
  const booking: Booking = { ...order, reference: `BK${7301 + account.bookings.length * 17}`, status: 'confirmed' };
  account.bookings.push(booking);
  return booking;
}

export function confirmedBooking(account: Account, reference: string): Booking {
  const booking = account.bookings.find((candidate) => candidate.reference === reference);
  if (booking?.status !== 'confirmed') throw new Error(`There is no confirmed booking ${reference}`);
  return booking;
}
