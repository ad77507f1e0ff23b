import { type City, cityByCode } from './cities.ts';

export interface Route {
  from: string;
  to: string;
  depart: string;
  return?: string;
}

export interface Flight {
  flight: string;
  time: string;
  stops: number;
  /** In euros, for each leg. */
  fare: number;
}

const TIMETABLE = [
  { time: '09:40', stops: 0, premium: 1.6 },
  { time: '06:15', stops: 0, premium: 1.15 },
  { time: '13:05', stops: 1, premium: 0.85 },
];
const WEEK_MS = 7 * 86_400_000;

function roughKilometres(from: City, to: City): number {
  return Math.hypot((from.latitude - to.latitude) * 111, (from.longitude - to.longitude) * 72);
}

/** Stands in for an airline's fare feed: no two calls give quite the same prices. */
export async function liveFares(route: Route, now: Date): Promise<Flight[]> {
  const distance = roughKilometres(cityByCode(route.from), cityByCode(route.to));
  const shortNotice = Date.parse(route.depart) - now.getTime() < WEEK_MS ? 1.3 : 1;
  const baseFare = (70 + distance * 0.09) * shortNotice;
  return TIMETABLE.map(({ time, stops, premium }, index) => ({
    flight: `ZZ${100 + (Math.round(distance) % 800) + index * 2}`,
    time,
    stops,
    fare: Math.round(baseFare * premium * (0.92 + Math.random() * 0.16)),
  }));
}
