// The suite that every contender runs: four kinds of request to a shop's support desk, six customers each.
const CUSTOMERS = [
  ['A retired teacher who writes politely.', 'wool jumper', 'green', '14 Mill Lane, Leeds'],
  ['A nurse between shifts, short of time.', 'rain jacket', 'yellow', '3 Harbour Road, Whitby'],
  ['A student who types on a phone.', 'canvas rucksack', 'grey', '71 Albert Street, York'],
  ['A father of three, a little distracted.', 'cotton duvet', 'white', '28 Orchard Close, Ripon'],
  ['An accountant who likes things exact.', 'desk lamp', 'black', '9 Station Parade, Harrogate'],
  ['A chef who rarely shops online.', 'linen apron', 'blue', '52 Castle Hill, Skipton'],
];

const TOPICS = {
  refunds: ({ item }) => ({ goal: `Get a refund for the ${item}.` }),
  exchanges: ({ item, colour }) => ({ goal: `Exchange the ${item} for another colour.`, facts: { colour } }),
  addresses: ({ item, address }) => ({ goal: `Change the delivery address for the ${item}.`, facts: { address } }),
  tracking: ({ item }) => ({ goal: `Find out when the ${item} will arrive.` }),
};

export const MAX_TURNS = 8;
/** What a user says to leave, for the contenders that have no ending of their own. */
export const STOP = '###STOP###';

export const scenarios = Object.entries(TOPICS).flatMap(([topic, describe], row) =>
  CUSTOMERS.map(([persona, item, colour, address], column) => {
    const { goal, facts } = describe({ item, colour, address });
    const order_number = `W${4100 + 37 * (row * CUSTOMERS.length + column)}`;
    const known = { order_number, ...facts };
    const details = Object.entries(known).map(([name, value]) => `${name.replace('_', ' ')}: ${value}`);
    // For the contenders that have no field for facts.
    const brief = `${goal} Give these only when asked: ${details.join('; ')}.`;
    return { id: `${topic}-${column + 1}`, topic, item, persona, goal, facts: known, brief };
  }),
);
