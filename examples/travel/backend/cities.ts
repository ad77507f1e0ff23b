export interface City {
  code: string;
  name: string;
  /** Other spellings, and names of airports. */
  aliases: string[];
  latitude: number;
  longitude: number;
}

function city(code: string, name: string, latitude: number, longitude: number, ...aliases: string[]): City {
  return { code, name, aliases, latitude, longitude };
}

export const CITIES: City[] = [
  city('AMS', 'Amsterdam', 52.3, 4.8, 'Schiphol'),
  city('ATH', 'Athens', 37.9, 23.9),
  city('BCN', 'Barcelona', 41.3, 2.1),
  city('BER', 'Berlin', 52.4, 13.5),
  city('BRU', 'Brussels', 50.9, 4.5, 'Bruxelles'),
  city('BUD', 'Budapest', 47.4, 19.3),
  city('CDG', 'Paris', 49.0, 2.5),
  city('CPH', 'Copenhagen', 55.6, 12.7),
  city('DUB', 'Dublin', 53.4, -6.3),
  city('EDI', 'Edinburgh', 56.0, -3.4),
  city('FCO', 'Rome', 41.8, 12.2, 'Roma'),
  city('HEL', 'Helsinki', 60.3, 25.0),
  city('IST', 'Istanbul', 41.3, 28.7),
  city('LHR', 'London', 51.5, -0.5, 'Heathrow'),
  city('MAD', 'Madrid', 40.5, -3.6),
  city('MAN', 'Manchester', 53.4, -2.3),
  city('MUC', 'Munich', 48.4, 11.8, 'München'),
  city('MXP', 'Milan', 45.6, 8.7, 'Milano'),
  city('OPO', 'Porto', 41.2, -8.7),
  city('OSL', 'Oslo', 60.2, 11.1),
  city('PRG', 'Prague', 50.1, 14.3, 'Praha'),
  city('VIE', 'Vienna', 48.1, 16.6, 'Wien'),
  city('WAW', 'Warsaw', 52.2, 21.0, 'Warszawa'),
  city('ZRH', 'Zurich', 47.5, 8.5, 'Zürich'),
];

export function cityByCode(code: string): City {
  const found = CITIES.find((candidate) => candidate.code === code);
  if (!found) throw new Error(`No airport has the code ${code}`);
  return found;
}
