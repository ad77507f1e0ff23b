import { mentions } from '../../check/text/mention.ts';
import type { Fact } from './facts.ts';
import { isReference } from './privacy/fields.ts';
import { isPersonalTopic, SECRET_TOPIC } from './privacy/vocabulary.ts';
import { FAKE_CONTACTS } from './scrub.ts';
import { requestsIn, type Said } from './turns.ts';

const THING = 'order|booking|reservation|confirmation|tracking|ticket|invoice|case|parcel';
const KIND = String.raw`(?:id|number|no\b\.?|nr\b\.?|code|ref(?:erence)?)\b`;
const VALUE = String.raw`#?[a-z\d][\w-]*`;
const LABELLED = new RegExp(
  String.raw`\b((?:to|i|we|please) )?(${THING})[ _]?(${KIND}|no\.)?(?:\s*[:=]| is| was)?\s*(${VALUE})(?![.,:/]\d|@)(?=(\s*(?:[.,;!?)]|$))?)`,
  'gi',
);
const ASKS_FOR_ONE = new RegExp(String.raw`\b(${THING})[ _]?(${KIND}|#)|\bwhich (${THING})\b`, 'gi');
/** An answer to one of these looks like an order number. */
const ASKS_FOR_OTHER_DIGITS =
  /\b(?:(?:tele)?phone|mobile|zip|post(?:al)? ?code|account|member\w*|card|birth\w*|dob|ssn|social|passport|customer (?:id|number)|user id)\b/i;
const DATE_OR_TIME = /^\d{4}-\d\d-\d\d$|^\d\d?-\d\d?-\d{2,4}$|^\d\d?(?:[ap]m|st|nd|rd|th|x|-[a-z]+)$/i;
const MIN_BARE_LENGTH = 4;
const MAX_ECHOED = 200;

/**
 * The order numbers and the like that the person gave, the latest first. A value counts if either side calls it one,
 * or if it is the only answer to a request for one.
 */
export function referencesIn(said: readonly Said[]): Fact[] {
  const echoed = said.flatMap(({ after }) => findLabelled(after)).slice(-MAX_ECHOED);
  return said.toReversed().flatMap((line) => {
    const labelled = [...findLabelled(line.text), ...echoed.filter(([, value]) => hasWord(line.text, String(value)))];
    return labelled.length > 0 ? labelled : findAnswer(line);
  });
}

function hasWord(text: string, value: string): boolean {
  return value.length >= MIN_BARE_LENGTH && text.includes(value) && mentions(text, value);
}

function findLabelled(text: string): Fact[] {
  return [...text.matchAll(LABELLED)].flatMap(([, beforeVerb, thing = '', kind, value = '', end]): Fact[] => {
    // In "order 2 pizzas" and "to order 1000" the number is a count.
    const isPlain =
      kind !== undefined || !/^\d{1,4}$/.test(value) || (!beforeVerb && (end !== undefined || value.length > 3));
    const hasDigit = /\d/.test(value) || (kind !== undefined && /^[A-Z]{6}$/.test(value) && /[a-z]/.test(text));
    return isPlain && hasDigit && isValue(value) ? [[nameFor(thing, kind), value]] : [];
  });
}

function findAnswer({ text, asked }: Said): Fact[] {
  const request = requestsIn(asked).join(' ');
  const [wanted, ...others] = request.matchAll(ASKS_FOR_ONE);
  if (!wanted || ASKS_FOR_OTHER_DIGITS.test(request) || SECRET_TOPIC.test(request)) return [];
  const [, thing, kind, which = ''] = wanted;
  const words = text.split(/[\s,;:()]+/).map((word) => word.replace(/[.!?]+$/, ''));
  // A user name, like a street, may have digits too.
  const isPersonal = (word: string): boolean => /[a-z]/.test(word) && /user ?name|login/i.test(request);
  const [value, another] = words.filter(
    (word) => /\d/.test(word) && word.length >= MIN_BARE_LENGTH && isValue(word) && !isPersonal(word),
  );
  const isAboutMore =
    isPersonalTopic(text) || (isPersonalTopic(request) && words.length > 1 && /(?<!mail )address/i.test(request));
  if (!value || another || isAboutMore) return [];
  return [[others.length > 0 ? 'reference' : nameFor(thing ?? which, kind), value]];
}

function isValue(word: string): boolean {
  return isReference(word) && !DATE_OR_TIME.test(word) && !Object.values(FAKE_CONTACTS).some((fake) => fake.test(word));
}

function nameFor(thing: string, kind = ''): string {
  return `${thing} ${/^(?:id|code|reference)$/i.test(kind) ? kind : 'number'}`.toLowerCase();
}
