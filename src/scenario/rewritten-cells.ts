import { dayInWords } from '../config/instant.ts';
import { spoken } from './describe.ts';
import { DAY_MS } from './near-miss.ts';

// What a spreadsheet makes of values when it saves them. In a goal, any of these would fail every conversation.
const DAMAGED = /^-?\d(?:[.,]\d+)?E[+-]\d+$|^#(?:N\/A|[A-Z/0]+[!?])$|^#{4,}$/;
const LOCAL_NUMBER =
  /^-?\d+,\d+$|^-?\d{1,3}(?:[,.\s'’]\d{3})+(?:,\d+|(?<=[,\s'’]\d{3})\.\d+)$|^[−–]\d[\d.,]*$|^\(\d[\d.,]*\)$/;
const CURRENCY = String.raw`(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|[NSD][OEK]K|kr\.?|zł|円)`;
const AMOUNT = String.raw`[-−]?\d[\d.,\s'’]*`;
const NUMBER_WITH_UNIT = new RegExp(String.raw`^[-−(]?(?:${CURRENCY}\s?${AMOUNT}|${AMOUNT}(?:${CURRENCY}|%))\)?$`, 'u');
const NEAR_NUMBER =
  /^(?:n\/a|nan|-?inf(?:inity)?|tbd|[-–—?]|(?:about|approx\.?|ca\.?|~|[<>]=?) ?\d[\d.]*|\d[\d.]* \p{L}+)$/iu;
const WIDE_NUMBER = /^(?=.*[０-９])[-\d.０-９．－／：]+$/;
const TIME = String.raw`(?: \d\d?:\d\d(?::\d\d)?(?: [ap]m)?)?`;
const LOCAL_DATE = new RegExp(
  String.raw`^(?:\d\d?([./-])(?:\d\d?|[a-z]{3})\1\d{4}|\d\d?/\d\d?/\d\d|\d\d?[ -][a-z]{3}[ -]\d\d(?:\d\d)?|\d{4}/\d\d?/\d\d?)${TIME}$`,
  'i',
);
const LOCAL_TIME = /^\d:\d\d(?::\d\d)?$|^\d\d?:\d\d:\d\d [ap]m$/i;

const ISO_DAY = /^\d{4}-\d\d-\d\d/;
const DATE_NAME =
  /(?:^| )(?:dates?|datum|fecha|day|dob|birthday|born|when|on|at|until|since|due|deadline|depart(?:ure|s)?|arriv(?:al|es?)|return|check ?(?:in|out)|start|end|expir(?:y|es))$|^date |日付?$/;
const TIME_NAME = /(?:^| )(?:time|uhrzeit|hora|heure)$/;
/** Spreadsheets count days from here. These serials are the years 1927 to 2099. */
const SERIAL = { epoch: Date.UTC(1899, 11, 30), min: 10_000, max: 73_050 };

/** What a column shows of its values, beyond any one cell. */
export interface ColumnKind {
  holdsDates: boolean;
  holdsTimes: boolean;
  holdsNumbers: boolean;
  /** Its values are said to the agent or read as a date, and never compared. */
  takesAnySpelling: boolean;
}

export function columnKind(field: string, lastStep: string, cells: readonly string[]): ColumnKind {
  const name = spoken(lastStep);
  return {
    holdsDates: field === 'now' || DATE_NAME.test(name) || cells.some((cell) => ISO_DAY.test(cell) || dayInWords(cell)),
    holdsTimes: TIME_NAME.test(name),
    holdsNumbers: cells.some((cell) => /^-?\d+(?:\.\d+)?$/.test(cell)),
    takesAnySpelling: field === 'now' || field.startsWith('facts.'),
  };
}

/** Why a cell may not be what its author typed, with what to do about it. */
export function rewriteProblem(
  cell: string,
  { holdsDates, holdsTimes, holdsNumbers, takesAnySpelling }: ColumnKind,
): string | undefined {
  const keep = `type "${cell}" with the quotes to keep it as text.`;
  const number = /^\d+(?:\.\d+)?$/.test(cell) && !/^0\d/.test(cell) ? Number(cell) : Number.NaN;
  const moment = (): string => new Date(SERIAL.epoch + Math.round(number * 1440) * (DAY_MS / 1440)).toISOString();
  if (holdsDates && number >= SERIAL.min && number <= SERIAL.max) {
    const date = moment().slice(0, Number.isInteger(number) ? 10 : 16);
    return `${cell} is how a spreadsheet stores the date ${date}. Write that, or ${keep}`;
  }
  if (holdsTimes && number > 0 && number < 1) {
    return `${cell} is how a spreadsheet stores the time ${moment().slice(11, 16)}. Write that, or ${keep}`;
  }
  if (!takesAnySpelling && NUMBER_WITH_UNIT.test(cell)) {
    return `${cell} is a number with a currency or percent sign, which no number equals. Write it like 1250.5, or ${keep}`;
  }
  if (holdsNumbers && !takesAnySpelling && NEAR_NUMBER.test(cell)) {
    return `${cell} is not a number, as other cells of this column are. Write the number alone, leave the cell empty, or ${keep}`;
  }
  const isLocal = [LOCAL_NUMBER, WIDE_NUMBER, LOCAL_DATE, LOCAL_TIME].some((form) => form.test(cell));
  if (!DAMAGED.test(cell) && (takesAnySpelling || !isLocal)) return undefined;
  return `A spreadsheet may have rewritten ${cell}. Write numbers like 1250.5, dates like 2026-05-06 and times like 09:30, or ${keep}`;
}
