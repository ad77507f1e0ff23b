import { DAY_MS } from '../../scenario/near-miss.ts';
import { MONTHS, splitWords } from '../../util/words.ts';
import { fold, type Scalar } from '../scalar.ts';
import { type Day, isSameDay } from './dates.ts';
import { isEnglish, isForeign, isStockPhrase, wordSet } from './language.ts';
import { hasCode, parseQuantities, squashed } from './mention.ts';
import { phrasePositions } from './pattern.ts';
import { type Quantity, quantitiesIn } from './quantities.ts';
import { WEEKDAYS } from './relative-days.ts';

/** A date, time, number, id or name, as a brief or a message gives it. */
export interface Value {
  kind: 'date' | 'time' | 'number' | 'code' | 'name';
  /** As it was written. */
  text: string;
  /** The word before it, such as "from". */
  lead: string;
  /** What it may mean: 06/05 has two readings. A weekday alone has none. */
  readings: Quantity[];
}

const EMAIL_OR_CODE =
  /(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?<![\w-])(?:[a-z]+-?\d[\w-]*|0\d[\d-]+|\d{5,}(?![.,]\d)[\w-]*)/g;
const RELATIVE_DAY =
  /\b(?:day after tomorrow|tomorrow|today|tonight|(?:next |this )?(?:mon|tues|wednes|thurs|fri|satur|sun)day(?: (?:next|this) week)?)\b/g;
/** Capitalised words in a row, other than at the start of a sentence. */
const NAME = /(?<=[\p{L}\p{N},:;)] +)\p{Lu}[\p{L}'’&.-]*\p{Ll}(?: \p{Lu}[\p{L}'’&.-]*\p{L})*/gu;
const HALF_A_DAY = 12 * 60;
/** "6 pm in the evening" is still a time. */
const MAX_WORDS_AROUND = 3;
const MIN_STEM = 4;
/** Nobody means an older date, such as one of birth, by its weekday alone. */
const MAX_YEARS_AGO = 10;
/** A figure after one of these words is a limit, and not a value to look for. */
export const BOUNDS = wordSet(
  'after before under over above below least most than by until within max maximum around about',
);
const COMMON = wordSet(`want wants would like need needs have from with that this those these there their them your
  about please also then some come back will into what when which been being told`);
const MIN_WORD_LENGTH = 4;

/** A text and the values in it, which are found when they are first needed. */
export class Passage {
  readonly text: string;
  readonly now: Date;
  #folded: string | undefined;
  #words: string[] | undefined;
  #values: Value[] | undefined;
  #isEnglish: boolean | undefined;

  constructor(text: string, now: Date) {
    this.text = text;
    this.now = now;
  }

  /** Another text, read at the same time. */
  with(text: string): Passage {
    return new Passage(text, this.now);
  }

  get folded(): string {
    this.#folded ??= fold(this.text).replaceAll('_', ' ');
    return this.#folded;
  }

  get words(): string[] {
    this.#words ??= splitWords(this.folded);
    return this.#words;
  }

  /** Also true of a few words that show no language, such as a name. */
  get isEnglish(): boolean {
    this.#isEnglish ??= !isForeign(this.folded) || isEnglish(this.folded);
    return this.#isEnglish;
  }

  get values(): Value[] {
    this.#values ??= [...this.#findFigures(), ...this.#findNames()];
    return this.#values;
  }

  /** In any usual spelling. */
  states(value: Value): boolean {
    const folded = fold(value.text).replaceAll('_', ' ');
    if (value.kind === 'name' || value.kind === 'code') {
      if (phrasePositions(folded, this.folded).length > 0 || hasCode(this.folded, folded)) return true;
      return value.kind === 'name' && /\p{L}/u.test(folded) && splitWords(folded).every((word) => this.hasWord(word));
    }
    // People regroup digits, so 0171-555 is known where 0171 555 is.
    const isRegrouped = value.kind === 'number' && hasCode(this.folded, folded);
    return isRegrouped || this.values.some((own) => own.kind === value.kind && isSameFigure(own, value, this.now));
  }

  /** Also by a part of a name, or by its initials. */
  alludesTo(value: Value): boolean {
    if (this.states(value)) return true;
    if (value.kind !== 'name') return false;
    const words = splitWords(value.text);
    if (words.length > 1 && this.text.includes(initials(value.text))) return true;
    return this.values.some(
      ({ kind, text }) =>
        kind === 'name' &&
        (splitWords(text).every((word) => words.includes(word)) || initials(text) === squashed(value.text)),
    );
  }

  /** Also with another ending: "cancelled" has "cancel". */
  hasWord(word: string): boolean {
    return this.words.some((own) => own[0] === word[0] && (own === word || isStem(word, own) || isStem(own, word)));
  }

  #findFigures(): Value[] {
    const folded = fold(this.text);
    const spans: (Pick<Value, 'kind' | 'readings'> & { start: number; end: number })[] = [];
    const add = (kind: Value['kind'], start: number, end: number, reading?: Quantity): void => {
      const same = spans.find((span) => span.start < end && start < span.end);
      if (!same) spans.push({ kind, start, end, readings: reading ? [reading] : [] });
      else if (reading && same.kind === kind) same.readings.push(reading);
    };
    const quantities = quantitiesIn(folded);
    for (const one of quantities)
      if (one.kind === 'date' || one.kind === 'time') add(one.kind, one.start, one.end, one);
    const dates = spans.filter(({ kind }) => kind === 'date');
    for (const { 0: word, index } of folded.matchAll(RELATIVE_DAY)) {
      const end = index + word.length;
      // In "Tuesday, 12 May", the weekday adds nothing.
      if (dates.some((date) => Math.abs(date.start - end) <= 2 || Math.abs(index - date.end) <= 2)) continue;
      for (const day of resolveDay(word, this.now)) add('date', index, end, day);
    }
    for (const { 0: code, index } of folded.matchAll(EMAIL_OR_CODE)) add('code', index, index + code.length);
    for (const one of quantities)
      if (one.kind === 'number' || one.kind === 'duration') add('number', one.start, one.end, one);
    const lower = this.text.toLowerCase();
    return spans.map(({ kind, readings, start, end }) => {
      const found = folded.slice(start, end);
      const at = lower.indexOf(found);
      const text = at < 0 ? found : this.text.slice(at, at + found.length);
      return { kind, readings, text, lead: lastWord(folded.slice(0, start)) };
    });
  }

  #findNames(): Value[] {
    return [...this.text.matchAll(NAME)].flatMap(({ 0: text, index }): Value[] => {
      const isCommon = (word: string): boolean =>
        MONTHS.includes(word) || WEEKDAYS.includes(word) || isStockPhrase(word);
      if (splitWords(text).every(isCommon)) return [];
      return [{ kind: 'name', text, lead: lastWord(this.text.slice(0, index).toLowerCase()), readings: [] }];
    });
  }
}

/** A value of a brief. A date with a time gives two, and `true` none, because no wording of it can be checked. */
export function toValues(scalar: Scalar, now: Date): Value[] {
  if (typeof scalar === 'boolean') return [];
  const text = String(scalar);
  const figures = new Passage(text, now).values.filter(({ kind }) => kind !== 'name');
  const rest = figures.reduce((left, figure) => left.replace(figure.text, ' '), text);
  const isMoment = figures.every(({ kind }) => kind === 'date' || kind === 'time');
  const isWhole = isMoment ? splitWords(rest).length <= MAX_WORDS_AROUND : !/[\p{L}\p{N}]/u.test(rest);
  if (figures.length > 1 && !isMoment && isWhole) return [{ kind: 'code', text, lead: '', readings: [] }];
  if (figures.length > 0 && (isWhole || parseQuantities(text).length > 0)) return figures;
  return text.trim() === '' ? [] : [{ kind: 'name', text, lead: '', readings: [] }];
}

export function contentWords(text: string): string[] {
  const isLong = (word: string): boolean => word.length >= MIN_WORD_LENGTH || /\P{ASCII}/u.test(word);
  return splitWords(text).filter((word) => isLong(word) && !COMMON.has(word) && !/\d/.test(word));
}

/** Whether one could stand where the other does: two dates, two counts, or two ids of one shape. */
export function isRival(wanted: Value, other: Value): boolean {
  if (wanted.kind !== other.kind) return false;
  const shape = ({ text }: Value): string =>
    text.includes('@') ? '@' : squashed(text).replace(/\p{L}/gu, 'a').replace(/\d/g, '0');
  return wanted.kind !== 'code' || shape(wanted) === shape(other);
}

/** The currency or the word that follows a number, such as "night". */
export function unitAfter({ readings: [reading] }: Value): string {
  return reading?.kind === 'number' ? reading.unit : '';
}

function isSameFigure(a: Value, b: Value, now: Date): boolean {
  if (a.readings.length === 0 || b.readings.length === 0) {
    return listWeekdays(a, now).some((weekday) => weekday && listWeekdays(b, now).includes(weekday));
  }
  return a.readings.some((one) => b.readings.some((other) => isSameReading(one, other)));
}

function isSameReading(a: Quantity, b: Quantity): boolean {
  if (a.kind === 'date' || b.kind === 'date') return a.kind === 'date' && b.kind === 'date' && isSameDay(a.day, b.day);
  if (a.kind === 'time' && b.kind === 'time') {
    const isOpen = (time: typeof a): boolean => !time.hasHalfOfDay && time.value < HALF_A_DAY + 60;
    return a.value === b.value || (isOpen(a) !== isOpen(b) && a.value % HALF_A_DAY === b.value % HALF_A_DAY);
  }
  const amount = (one: typeof a): number => (one.kind === 'duration' ? one.amount : one.value);
  return a.kind === b.kind ? a.value === b.value : amount(a) === amount(b);
}

/** A weekday alone may be any such day. "Next Friday" is the coming one, or that of next week. */
function resolveDay(words: string, now: Date): (Quantity | undefined)[] {
  if (WEEKDAYS.includes(words)) return [undefined];
  const weekday = WEEKDAYS.findIndex((name) => words.includes(name));
  const inThisWeek = weekday - ((now.getUTCDay() + 6) % 7);
  const coming = (inThisWeek + 7) % 7;
  const byWeekday = words.includes('next') ? [coming || 7, inThisWeek + 7] : [coming];
  const offsets = weekday >= 0 ? byWeekday : [words.includes('after') ? 2 : Number(words === 'tomorrow')];
  return offsets.map((offset) => {
    const date = new Date(Number(now) + DAY_MS * offset);
    return { kind: 'date', day: { day: date.getUTCDate(), month: date.getUTCMonth() + 1 }, start: 0, end: 0 };
  });
}

function listWeekdays({ text, readings }: Value, now: Date): (string | undefined)[] {
  const weekday = ({ day, month = now.getUTCMonth() + 1, year }: Day): string | undefined => {
    if (year !== undefined && year < now.getUTCFullYear() - MAX_YEARS_AGO) return undefined;
    const nextYear = now.getUTCFullYear() + Number(month <= now.getUTCMonth());
    return WEEKDAYS[(new Date(Date.UTC(year ?? nextYear, month - 1, day)).getUTCDay() + 6) % 7];
  };
  return readings.length === 0
    ? [text.toLowerCase()]
    : readings.flatMap((one) => ('day' in one ? weekday(one.day) : []));
}

function isStem(stem: string, whole: string): boolean {
  return stem.length >= MIN_STEM && whole.startsWith(stem.length > MIN_STEM ? stem.replace(/e$/, '') : stem);
}

function initials(name: string): string {
  return name.replace(/(?<=\p{L})\p{L}+|[^\p{L}]/gu, '').toUpperCase();
}

function lastWord(text: string): string {
  return /(\p{L}+)[\s:]*$/u.exec(text.slice(-30))?.[1] ?? '';
}
