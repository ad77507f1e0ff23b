import { listFields } from '../../check/fields.ts';
import { describeValue, spoken } from '../../scenario/describe.ts';
import type { Json } from '../../util/json.ts';
import { listIds } from './arguments.ts';
import type { Request } from './cases.ts';
import { describeAction } from './clause.ts';
import type { Context } from './context.ts';
import type { Row } from './records.ts';
import type { Action } from './samples.ts';
import { isIdName, nameKey, stemsOf } from './words.ts';

export const PERSONAS = [
  'A regular customer in a hurry. Types short messages and skips greetings.',
  'A first-time customer. Polite, and writes in full sentences.',
  'A customer who has been let down before. Civil, and wants a definite answer.',
  'A cheerful customer who types on a phone, in lower case.',
  'A careful customer who reads every detail.',
];

const OPENINGS = ['hi, I want to', 'Hello, I would like to', 'I need to'];
const GIVES = /^(?:issue|send|give|process|grant)$/;
const ACTS_ON_OWN =
  /^(?:cancel|modify|change|update|return|exchange|refund|renew|waive|close|reset|reschedule|delete)$/;
const MAX_OPENING_LENGTH = 160;

/** "cancel my order" for `cancel_pending_order`. A status in the name is the agent's to check, so it is left out. */
export function describeWish({ spec, table }: Action): string {
  const statuses = table?.categories.flatMap(({ values }) => values.map((value) => spoken(String(value)))) ?? [];
  const [verb = '', ...rest] = spoken(spec.name)
    .split(' ')
    .filter((word, index) => index === 0 || !statuses.includes(word));
  const object = rest.length > 0 ? rest.join(' ') : table?.noun;
  if (!object) return verb;
  if (table && ACTS_ON_OWN.test(verb)) return `${verb} my ${object}`;
  return `${GIVES.test(verb) ? 'get' : verb} ${/^[aeio]/.test(object) ? 'an' : 'a'} ${object}`;
}

/** First messages that give no value, so that the agent has to ask. */
export async function writeOpenings(action: Action, { reader, rules, isEnglish }: Context): Promise<string[]> {
  const wish = describeWish(action);
  const written = await reader?.ask(
    {
      'A line of the policy': (action.rules[0] ?? rules[0])?.text,
      Action: describeAction(action),
      Wish: `I want to ${wish}.`,
    },
    'Write three different first messages of a customer with this wish, in the language of the policy. Each is one short sentence, with no name, number, reason or other detail. Answer with JSON alone: {"messages": ["…", "…", "…"]}',
    { messages: { type: 'array', items: { type: 'string' } } },
    ({ messages }) => (Array.isArray(messages) ? messages : undefined),
  );
  // A word of the model's own could change what is asked for, and so what the right answer is.
  const isSafe = (text: unknown): text is string =>
    typeof text === 'string' &&
    text.length <= MAX_OPENING_LENGTH &&
    !/[\d\n#@[{<]|\b(?:because|not|never)\b/i.test(text) &&
    (!isEnglish || stemsOf(wish).every((word) => stemsOf(text).includes(word)));
  return [...(written ?? []).filter(isSafe), ...OPENINGS.map((start) => `${start} ${wish}`)].slice(0, OPENINGS.length);
}

/** Such as "item ids: 6469567736 (Water Bottle)". */
export function describeDetail(name: string, value: Json, { sample }: Request, { records }: Context): string {
  const rows: Row[] = sample.subject ? [sample.subject, ...records.referencedBy(sample.subject)] : [];
  const labelled = (id: Json): string => {
    const found = isIdName(name) ? rows.flatMap((row) => listIds(row, nameKey(name).replace(/^new /, ''))) : [];
    const { object = {} } = found.find((one) => one.id === id && one.object !== sample.subject?.value) ?? {};
    const options = listFields(object.options).map((field) => field.value);
    const label = object.name ?? object.title ?? options.join(', ');
    return typeof label === 'string' && label !== '' ? `${describeValue(id)} (${label})` : describeValue(id);
  };
  return `${spoken(name)}: ${(Array.isArray(value) ? value : [value]).map(labelled).join(' and ')}`;
}
