/** What the words around a number say that it is. */
export type Hint = 'phone' | 'card' | 'reference';

/** Digits in a text that may be a phone or card number. */
export interface NumberMatch {
  start: number;
  end: number;
  kind: 'phone' | 'card';
  /** The same for every spelling of one number. */
  key: string;
  /** `shape`: it only looks like one. `none`: it is one only if it is known from elsewhere. */
  evidence: 'sure' | 'shape' | 'none' | 'reference';
}

const PIECE = /\+?\(?\+?\d+(?:(?:[-./,:]|\)-?|-?\()\d+)*\)?/g;
const BETWEEN_PIECES = /^ ?[ -] ?$/;
const DATE = /^\(?(?:\d{4}([-./])\d\d?\1\d\d?|\d\d?([-./])\d\d?\2(?:\d\d|\d{4})|\d\d?\/\d\d(?:\d\d)?)\)?$/;
const TIME_OR_AMOUNT = /:|^[+(]?\d{1,3}(?:,\d{3})+|^[+(]?\d+[.,]\d\d?\)?$|^\d{1,3}(?:\.\d{3}){2,}(?:,\d\d)?$/;
const MAX_PIECES = 8;
const MAX_LOOKBEHIND = 48;

const PHONE_WORDS =
  /(?<![a-z])(?:(?:tele|cell)?phone|mobile|cell|tel|telefon\w*|t[eé]l[eé](?:fono|phone)|msisdn|whatsapp|sms|fax|caller|(?:call|text|ring|reach|contact) (?:me|us|you|him|her)|(?:my|contact|callback) number)(?![a-z])|電話|携帯|电话|手机/;
const CARD_WORDS = /(?<![a-z])(?:card|visa|mastercard|amex|cc|pan)(?![a-z])|カード|卡号/;
const REFERENCE_WORDS =
  /(?<![a-z])(?:order|invoice|booking|reservation|confirmation|reference|ref|tracking|ticket|case|account|serial|sku|isbn|item|product|parcel|policy|loyalty|member(?:ship)?|transaction|amount|price|total|timestamp)s?(?![a-z])|注文|予約|订单/;
const REFERENCE_JUST_BEFORE = new RegExp(
  `(?:${REFERENCE_WORDS.source})(?:[ :#."=]|number|no|id|code|is|was|番号|は)*$|[$€£¥] ?$`,
);
const NAMES_A_REFERENCE = new RegExp(`(?:${REFERENCE_WORDS.source})(?:$| ?(?:numbers?|no|ids?|code|ref|#|番号))`);
/** In "the phone on my account is", the account is not what follows. */
const OWNER = /\b(?:on|for|with|of|about) (?:my|the|this|that|your|our) \w+[ :]*(?:is|was)?[ :]*$/i;
const PART_OF_A_CODE = /(?:[A-Za-z#]|[A-Z]-)$/;

const INTERNATIONAL = /^\(?\+(?:1(?:\D*\d){10}|[2-9](?:\D*\d){7,12})\)?$/;
const NORTH_AMERICAN = /^\(?(?:1[-. ]?)?\(?\d{3}(?:\) ?-?|[-. ]| - )\d{3}(?:[-. ]| - )\d{4}\)?$/;
const UNBROKEN = /^\(?(?:1?[2-9]\d\d[2-9]\d{6}|1[3-9]\d{9}|[6-9]\d{4} ?\d{5})\)?$/;
const NATIONAL = /^\(?(?:0[1-9](?:\D*\d){8,9}|0[1-9]\d{1,3}[ /-]\d{7,8}|00[1-9](?:\D*\d){9,12})\)?$/;
const CARD_GROUPS = /^\(?\d{4}([-. ])(?:\d{4}\1\d{4}\1\d{3,4}|\d{6}\1\d{4,5})\)?$/;
const CARD_UNBROKEN = /^\(?[2-6]\d{12,18}\)?$/;

/** The one kind of number that a field's name or a question speaks of. */
export function hintIn(words: string): Hint | undefined {
  const lower = words.toLowerCase();
  const hints = { phone: PHONE_WORDS, card: CARD_WORDS, reference: NAMES_A_REFERENCE };
  const [only, other] = (Object.keys(hints) as Hint[]).filter((hint) => hints[hint].test(lower));
  return other ? undefined : only;
}

/** In order and apart. A number may have spaces in it, so the longest run of pieces that makes sense wins. */
export function findNumbers(text: string, hint: Hint | undefined, isKnown: (key: string) => boolean): NumberMatch[] {
  const pieces = findPieces(text);
  const found: NumberMatch[] = [];
  for (const [first, { start }] of pieces.entries()) {
    if (start < (found.at(-1)?.end ?? 0)) continue;
    const readings: NumberMatch[] = [];
    let end = start;
    for (const piece of pieces.slice(first, first + MAX_PIECES)) {
      if (end > start && !BETWEEN_PIECES.test(text.slice(end, piece.start))) break;
      end = piece.end;
      // A lone digit after a number starts something else, as in "3 times".
      const reading = end - piece.start > 1 ? readNumber(text, start, end, hint) : undefined;
      if (reading) readings.unshift(reading);
    }
    const best =
      readings.find(({ key }) => isKnown(key)) ??
      readings.find(({ evidence }) => evidence === 'sure' || evidence === 'shape') ??
      readings.find(({ evidence, end: last }) => evidence === 'reference' && last === pieces[first]?.end);
    if (best) found.push(best);
  }
  return found;
}

/** Digits with no space among them, other than dates, times and amounts. */
function findPieces(text: string): { start: number; end: number }[] {
  return [...text.matchAll(PIECE)].flatMap(({ 0: piece, index }) => {
    // Commas and colons join digits only in amounts and times. Elsewhere they separate, as in a list.
    const parts = /\d{4}[,:]|[,:]\d{4}/.test(piece) ? [...piece.matchAll(/[^,:]+/g)] : [{ 0: piece, index: 0 }];
    return parts
      .filter(({ 0: part }) => !DATE.test(part) && !TIME_OR_AMOUNT.test(part))
      .map(({ 0: part, index: offset }) => ({ start: index + offset, end: index + offset + part.length }));
  });
}

function readNumber(text: string, start: number, end: number, hint: Hint | undefined): NumberMatch | undefined {
  const written = text.slice(start, end);
  const digits = written.replace(/\D/g, '');
  if (digits.length < 7 || digits.length > 19) return undefined;
  const kind = digits.length >= 13 && !/^\(?(?:\+|00)/.test(written) ? 'card' : 'phone';
  // A question about an order does not make every number in the reply an order's, least of all a punctuated one.
  const isBeside = hint === 'reference' && written !== digits && /\p{L}/u.test(text);
  const said = hintAt(text, start, end) ?? (isBeside ? undefined : hint);
  const evidence = kind === 'card' ? cardEvidence(written, digits, said) : phoneEvidence(written, said);
  // A bracket that the number does not close, or did not open, belongs to the sentence.
  const opens = written.startsWith('(') && !/\)./.test(written);
  const closes = written.endsWith(')');
  // The last nine digits are the same with a country code and with a trunk prefix.
  const key = kind === 'card' ? digits : digits.slice(-9);
  return { start: start + Number(opens), end: end - Number(closes), kind, key, evidence };
}

function hintAt(text: string, start: number, end: number): Hint | undefined {
  const before = text.slice(Math.max(0, start - MAX_LOOKBEHIND), start);
  const clause =
    before
      .replaceAll('_', ' ')
      .split(/\d|[!?\n]|\. [A-Z]/)
      .at(-1) ?? '';
  const hint = hintIn(clause);
  const isPersonal = hint === 'phone' || hint === 'card';
  if (REFERENCE_JUST_BEFORE.test(before.toLowerCase()) && !(isPersonal && OWNER.test(before))) return 'reference';
  if (isPersonal) return hint;
  return PART_OF_A_CODE.test(before) || /^[a-wyz]/i.test(text.slice(end, end + 1)) ? 'reference' : undefined;
}

function phoneEvidence(written: string, said: Hint | undefined): NumberMatch['evidence'] {
  if (INTERNATIONAL.test(written)) return 'sure';
  if (said === 'reference') return 'reference';
  const isPossible = !written.includes('+') || written.length <= 16;
  if (said === 'phone' && isPossible) return 'sure';
  return [NORTH_AMERICAN, NATIONAL, UNBROKEN].some((shape) => shape.test(written)) ? 'shape' : 'none';
}

function cardEvidence(written: string, digits: string, said: Hint | undefined): NumberMatch['evidence'] {
  const isGrouped = CARD_GROUPS.test(written);
  if (isGrouped && /^[2-6]/.test(digits) && passesLuhn(digits)) return 'sure';
  if (said === 'reference') return 'reference';
  const isUnbroken = CARD_UNBROKEN.test(written);
  if (said === 'card' && (isGrouped || /^\S+$/.test(written) || passesLuhn(digits))) return 'sure';
  return (isGrouped && /^[2-6]/.test(digits)) || (isUnbroken && passesLuhn(digits)) ? 'shape' : 'none';
}

export function passesLuhn(digits: string): boolean {
  const values = [...digits].reverse().map((digit, place) => Number(digit) * (place % 2 === 1 ? 2 : 1));
  return values.reduce((total, value) => total + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}
