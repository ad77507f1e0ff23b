import { wordSet } from '../../../check/text/language.ts';
import { spoken } from '../../../scenario/describe.ts';
import {
  isEnglishWord,
  isNameWord,
  isPersonalTopic,
  MONTH_WORDS,
  SECRET_TOPIC,
  STREET,
  wellKnownPlaces,
} from './vocabulary.ts';

/** Where a value stands in a tool call. */
export interface CallField {
  tool: string;
  /** The keys that lead to it, outermost first. */
  path: readonly string[];
}

export type PersonalKind = 'name' | 'first name' | 'last name' | 'birth date' | 'address' | 'other';

const THINGS =
  'restaurant|hotel|venue|movie|film|song|album|event|product|item|attraction|airport|station|airline|car|bank|plan|alarm|property|place|city|country|store|shop|service|dish|book';
const PEOPLE =
  'recipient|payee|beneficiary|holder|guest|passenger|patient|customer|user|owner|contact|doctor|host|sender';
const REFERENCES =
  'order|booking|reservation|confirmation|tracking|ticket|invoice|case|item|product|flight|train|trip|ride|room|seat|parcel|loyalty';
const ending = (words: string): RegExp => new RegExp(`(?:^| )(?:${words})(?:e?s)?$`);

const PERSONAL_FIELDS: [PersonalKind, RegExp][] = [
  ['birth date', /\b(?:birth\w*|born|dob)\b/],
  ['first name', /\b(?:first|given|fore) ?name\b/],
  ['last name', /\b(?:last|family|sur) ?name\b/],
  ['address', /\b(?:address\d?|street)\b/],
  [
    'name',
    new RegExp(
      `(?:^|\\b(?:${PEOPLE}|full|legal|your|account|card|member|client|person|driver) )names?$|^(?:${PEOPLE})$`,
    ),
  ],
  // Any other name may be a person's or say much about one, as that of a medication does.
  ['other', new RegExp(`(?<!(?:${THINGS}) )\\bnames?$`)],
  [
    'other',
    /\b(?:ssn|iban|passport|licen[cs]e|national|tax|zip|post ?code|postal|username|login|token|security|expir\w+)\b/,
  ],
  ['other', new RegExp(`\\b(?:${PEOPLE}|account|member|card) (?:id|number|no)\\b`)],
  ['other', SECRET_TOPIC],
];

const THING_FIELD = new RegExp(
  `(?:^| )(?:${THINGS})(?: name| title)?$|${ending('genre|cuisine|food|category|brand|model|currency|language|cabin|class').source}`,
);
const PLACE_FIELD = ending('city|town|country|airport|station|area');
const ROUTE_FIELD = ending('to|from|origin|destination|location');
const TRAVEL_TOOL = /\b(?:flights?|trains?|bus(?:es)?|hotels?|restaurants?|weather|attractions?)\b/;
const MOMENT_FIELD = ending('date|day|time|hour|depart|departure|arrival|return|check ?in|check ?out|start|end');
const QUANTITY_FIELD = new RegExp(
  `^(?:number(?: of)?|num|total|max|min) \\w|${ending('amount|price|fare|cost|total|budget|rent|fee|quantity|qty|count|size|rating|length|duration|night|seat|passenger|traveler|traveller|guest|adult|bag|baggage').source}`,
);
export const REFERENCE_FIELD = new RegExp(
  `(?:^| )(?:(?:${REFERENCES})(?: (?:id|number|no|code|ref|reference)s?)?|ref|reference|sku)$`,
);
const CHOICE_FIELD = ending(
  'type|kind|status|mode|method|action|operation|reason|option|level|tier|colou?r|range|insurance|device|side',
);
const IDENTITY_TOOL = /\b(?:verify|auth\w*|log ?in|identi\w+|kyc)\b/;
const KEY_ABBREVIATIONS = wordSet('id ids no num qty ref sku dob ssn iban url min max nonfree dropoff postcode');

/** A date before this may be a birth date, whatever its field is called. */
const MIN_YEAR = 2015;

export function findPersonalKind(path: readonly string[]): PersonalKind | undefined {
  const [own = '', ...outer] = path.map(spoken).reverse();
  const kindOf = (words: string): PersonalKind | undefined => PERSONAL_FIELDS.find(([, form]) => form.test(words))?.[0];
  if (/e ?mail|phone/.test(own)) return undefined;
  // Below `address` or `birth`, every part is personal. Below `passenger`, a seat is not.
  return (
    kindOf(own) ??
    (outer.some((key) => ![undefined, 'name'].includes(kindOf(key)) || /name$/.test(key)) ? 'other' : undefined)
  );
}

/** Whether a key is a field's name, and not data such as a person's. */
export function isKnownKey(key: string): boolean {
  const words = spoken(key).replace(/\d$/, '').split(/[ .]/);
  const isNamed = words.filter(isNameWord).length > 1 || /^\p{Lu}\p{Ll}+ \p{Lu}/u.test(key);
  return !isNamed && words.every((word) => isEnglishWord(word) || KEY_ABBREVIATIONS.has(word));
}

/** Only when the field is known to hold something harmless, and the value has the form of such a thing. */
export function isHarmlessValue(field: CallField, value: string | number): boolean {
  if (findPersonalKind(field.path)) return false;
  const [name, tool, text] = [spoken(field.path.at(-1) ?? ''), spoken(field.tool), String(value).trim()];
  // Six capitals are a booking's code, but a payment's reference may be a surname.
  if (REFERENCE_FIELD.test(name) && isReference(text)) return /\d/.test(text) || !/^ref/.test(name);
  if (IDENTITY_TOOL.test(tool) || SECRET_TOPIC.test(tool)) return false;
  if (QUANTITY_FIELD.test(name) && /^\p{Sc}?-?\d{1,7}(?:\.\d+)?$/u.test(text)) return true;
  if (MOMENT_FIELD.test(name) && isMoment(text)) return true;
  if (CHOICE_FIELD.test(name) && isChoice(text) && !isPersonalTopic(spoken(text))) return true;
  const isTitle = /^[\p{L} .,'’&!:/-]{1,60}$/u.test(text) && !STREET.test(text);
  if (THING_FIELD.test(name) || PLACE_FIELD.test(name)) return isTitle;
  // Money and messages go "to" people, and taxis to their homes.
  if (ROUTE_FIELD.test(name))
    return isTitle && (TRAVEL_TOOL.test(tool) || wellKnownPlaces().includes(text.toLowerCase()));
  return false;
}

/** A code such as `#W2378156`, with no room for a name, an IBAN or a national id in its usual form. */
export function isReference(text: string): boolean {
  if (!/^#?[A-Za-z\d][A-Za-z\d_-]{0,19}$/.test(text) || /^\d{3}-\d\d-\d{4}$|^[A-Z]{2}\d\d\w{11,}/i.test(text))
    return false;
  const isWords = (text.match(/[a-z]{3,}|[A-Z]{7,}/g) ?? []).every(
    (word) => REFERENCE_FIELD.test(word) || word === 'ord',
  );
  return isWords && (/\d/.test(text) || /^[A-Z]{6}$/.test(text));
}

function isMoment(text: string): boolean {
  const lower = text.toLowerCase();
  const words = lower.match(/\p{L}+/gu) ?? [];
  const isRecent = (lower.match(/\d{4,}/g) ?? []).every((year) => year.length === 4 && Number(year) >= MIN_YEAR);
  const hasShortYear = /^\d\d?[./-]\d\d?[./-]\d\d$/.test(lower);
  const isKnown = (word: string): boolean =>
    MONTH_WORDS.has(word) || /^(?:t|z|st|nd|rd|th)$/.test(word) || (isEnglishWord(word) && !isNameWord(word));
  return isRecent && !hasShortYear && words.length <= 4 && words.every(isKnown);
}

function isChoice(text: string): boolean {
  const words = spoken(text).split(' ');
  return words.length <= 6 && words.every(isEnglishWord) && words.filter(isNameWord).length <= 1 && !STREET.test(text);
}
