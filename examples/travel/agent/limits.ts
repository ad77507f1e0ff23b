import { withDigits } from './language/numbers.ts';

/** The user's constraints on what may be booked. */
export interface Limits {
  fare?: number;
  nightlyRate?: number;
  directOnly?: boolean;
  /** As HH:MM. */
  notBefore?: string;
}

const CEILING =
  /\b(under|below|above|over|more than|less than|at most|up to|max|maximum|tops|budget|cap|capped|limit|ceiling|exceed|afford)\b/i;
const AMOUNT = /(?<![\w:/-])(?:eur)?(\d{2,3})(?:e|eur)?(?![\w:/-])(?! (?:hours|minutes|kg))/gi;
const LOWEST_PRICE = 40;

/** The limits that one sentence sets. */
export function limitsIn(sentence: string): Limits {
  const limits: Limits = {};
  const amounts = [...withDigits(sentence).matchAll(AMOUNT)].map((match) => Number(match[1]));
  const amount = amounts.findLast((candidate) => candidate >= LOWEST_PRICE);
  if (amount && CEILING.test(sentence)) {
    limits[/\b(night|nightly|hotel|room)\b/i.test(sentence) ? 'nightlyRate' : 'fare'] = amount;
  }
  if (
    /\b((direct|non-?stop)( flights?)? only|only (direct|non-?stop)|must be direct|no (stop|layover|connection))/i.test(
      sentence,
    )
  ) {
    limits.directOnly = true;
  }
  const time = /\b(?:not|nothing|no|can't|cannot)\b.*\b(?:before|earlier than) (\d{1,2})(?::(\d\d))? ?(pm)?/i.exec(
    sentence,
  );
  if (time) limits.notBefore = `${String(Number(time[1]) + (time[3] ? 12 : 0)).padStart(2, '0')}:${time[2] ?? '00'}`;
  return limits;
}

export function describeLimits({ fare, nightlyRate, directOnly, notBefore }: Limits): string {
  const parts = [
    fare && `fares up to EUR ${fare}`,
    nightlyRate && `rooms up to EUR ${nightlyRate}`,
    directOnly && 'direct flights only',
    notBefore && `no departure before ${notBefore}`,
  ];
  return parts.filter(Boolean).join(' and ');
}
