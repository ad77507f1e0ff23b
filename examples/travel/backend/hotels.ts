import { cityByCode } from './cities.ts';

export interface Hotel {
  hotel: string;
  stars: number;
  /** In euros. */
  nightly_rate: number;
}

export function hotelsIn(code: string): Hotel[] {
  const northernPremium = Math.round(cityByCode(code).latitude) - 35;
  return [
    { hotel: 'Grand Meridian', stars: 4, nightly_rate: 170 + northernPremium * 2 },
    { hotel: 'Linden Court', stars: 3, nightly_rate: 105 + northernPremium },
    { hotel: 'Station Lodge', stars: 2, nightly_rate: 60 + northernPremium },
  ];
}
