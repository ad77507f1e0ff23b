import type { Booking, FlightOrder, HotelOrder } from '../backend/bookings.ts';
import type { Flight, Route } from '../backend/fares.ts';
import type { Hotel } from '../backend/hotels.ts';

/** The tools of tools.ts, as the agent calls them. */
export type DeskTools = {
  search_flights(route: Route): Promise<Flight[]>;
  search_hotels(place: { city: string }): Promise<Hotel[]>;
  list_bookings(): Promise<Booking[]>;
  book_flight(order: FlightOrder): Promise<Booking>;
  book_hotel(order: HotelOrder): Promise<Booking>;
  add_traveller(companion: { reference: string; name: string }): Promise<Booking>;
  cancel_booking(booking: { reference: string }): Promise<Booking>;
};
