import { ORDERS, type Order } from './orders.ts';
import { PHRASES, type Phrase } from './phrases.ts';
import { type Details, understand } from './understanding.ts';

export const GREETING = 'Hello, this is the Kettle & Loom help desk. How can I help?';

/** Larger refunds need a person's approval. */
const REFUND_LIMIT = 200;
const MOST_REPEATS = 2;

export interface Answer {
  text: string;
  handOff: boolean;
}

function decide({ request, orderNumber, postcode, street }: Details, order: Order | undefined): Phrase {
  if (!request) return 'askRequest';
  if (request === 'person') return 'handOff';
  if (request === 'returns') return 'returns';
  if (!orderNumber) return 'askOrder';
  if (!postcode) return 'askPostcode';
  if (!order) return 'noMatch';
  switch (request) {
    case 'track':
      return order.status === 'delivered' ? 'delivered' : 'due';
    case 'cancel':
    case 'address':
      if (order.status !== 'packing') return 'tooLate';
      return request === 'address' && !street ? 'askStreet' : request;
    case 'refund':
    case 'replace':
      if (order.status !== 'delivered') return 'tooEarly';
      return request === 'refund' && order.total > REFUND_LIMIT ? 'handOff' : request;
    case 'invoice':
      return request;
  }
}

function say(phrase: Phrase, { language = 'en', street }: Details, order: Order | undefined): string {
  const day =
    order && new Date(order.day).toLocaleDateString(language, { day: 'numeric', month: 'long', timeZone: 'UTC' });
  const values: Record<string, unknown> = { ...order, day, street };
  return PHRASES[language][phrase].replace(/\{(\w+)\}/g, (_match, name: string) => String(values[name]));
}

/** Starts one customer's conversation, and returns the function that answers each of their messages. */
export function openTicket(): (message: string) => Answer {
  const known: Details = {};
  const said: Phrase[] = [];
  let order: Order | undefined;
  return (message) => {
    const heard = understand(message);
    // "When" and "where" turn up in any answer, so they do not replace a request that is still open.
    if (heard.request === 'track' && known.request && said.at(-1)?.startsWith('ask')) heard.request = undefined;
    // Once the order is found, a postcode is part of a new address.
    if (order && !heard.orderNumber) heard.postcode = undefined;
    Object.assign(known, Object.fromEntries(Object.entries(heard).filter(([, value]) => value !== undefined)));
    order = ORDERS.find(({ number, postcode }) => number === known.orderNumber && postcode === known.postcode);

    const decided = decide(known, order);
    const isStuck = said.filter((earlier) => earlier === decided).length >= MOST_REPEATS;
    const phrase = isStuck ? 'handOff' : decided;
    said.push(phrase);
    return { text: say(phrase, known, order), handOff: phrase === 'handOff' };
  };
}
