import { duration, ratioText } from '../../format/numbers.ts';
import type { Interval } from '../../stats/interval.ts';
import { counted, grouped } from '../../util/text.ts';
import { moneyText } from '../cost/index.ts';
import type { Gap } from '../metrics/index.ts';
import type { Comparison } from './compare.ts';
import type { AmountComparison } from './cost-and-latency.ts';

type Amounts = Pick<Comparison, 'cost' | 'latency'>;

export const AMOUNT_WORDS = {
  cost: { better: 'cheaper', worse: 'costlier' },
  latency: { better: 'faster', worse: 'slower' },
};

const UNDECIDED: Record<NonNullable<AmountComparison['undecidedBecause']>, string> = {
  chance: 'no clear difference',
  too_few: 'too few scenarios to judge',
  too_small: 'too small a difference to judge',
  stopped_early: 'not judged after an early stop',
  crowded: 'not judged, since conversations held each other up in this process; use --concurrency 1',
  concurrency: 'not judged, since the runs differ in concurrency',
};

/** Times are whole milliseconds, so the ratio of two below this is mostly rounding. */
const INSTANT_MS = 10;

export const costText = (money: number): string => moneyText(money, 3);

export function ratioRange([low, high]: Interval): string {
  return `${ratioText(low)} to ${Number.isFinite(high) ? ratioText(high) : 'any'}`;
}

/** What stands in place of a figure. */
export function absentText(gap: Gap | undefined): string {
  if (gap?.because === 'replayed' || gap?.because === 'not_timed') return 'not timed';
  return gap?.because === 'not_recorded' || gap?.because === 'no_usage' ? 'not recorded' : 'unknown';
}

/** Such as "costlier and slower". Empty when neither moved that way. */
export function amountWords(amounts: Amounts, direction: 'better' | 'worse'): string {
  const moved = (['cost', 'latency'] as const).filter((name) => amounts[name].verdict === direction);
  return moved.map((name) => AMOUNT_WORDS[name][direction]).join(' and ');
}

/** Undefined unless the cost or the latency is known to have changed. */
export function describeAmounts(amounts: Amounts): string | undefined {
  const parts = (['cost', 'latency'] as const).flatMap((name) => {
    const { verdict, ratio } = amounts[name];
    if (verdict !== 'better' && verdict !== 'worse') return [];
    const size = ratio ? ` (${ratioText(ratio)} the ${name === 'cost' ? 'cost' : 'time per answer'})` : '';
    return AMOUNT_WORDS[name][verdict] + size;
  });
  return parts.length > 0 ? `The candidate is ${parts.join(' and ')}.` : undefined;
}

export function listAmountFacts({ cost, latency, pairs }: Amounts & Pick<Comparison, 'pairs'>): [string, string][] {
  const facts: [string, string][] = [['Cost', amountText('cost', cost, pairs)]];
  if (cost.perSuccess) facts.push(['Per success', amountChangeText(cost.perSuccess, costText, 'no success', '')]);
  facts.push(['Latency', amountText('latency', latency, pairs)]);
  const { base, candidate } = latency.spread ?? {};
  if (!base || !candidate) return facts;
  const both = (key: 'medianMs' | 'p95Ms'): string => `${duration(base[key])} → ${duration(candidate[key])}`;
  const timedOut =
    base.timedOut + candidate.timedOut > 0 &&
    `; ${grouped(base.timedOut)} → ${grouped(candidate.timedOut)} timed out, and count at the limit`;
  return [...facts, ['Answers', `median ${both('medianMs')}; 95% within ${both('p95Ms')}${timedOut || ''}`]];
}

function amountText(name: keyof Amounts, amount: AmountComparison, scenarios: number): string {
  const { verdict, undecidedBecause, base, candidate, pairs, gap } = amount;
  const [format, unit] = name === 'cost' ? [costText, ' a conversation'] : [duration, ' an answer'];
  if (verdict === 'unknown') {
    const figures =
      base === null && candidate === null ? absentText(gap) : amountChangeText(amount, format, absentText(gap), '');
    if (!gap) return `${figures}: no scenario has it on both sides`;
    // Many agents report no usage, and their comparisons need not say each time what would change that.
    return `${figures}: ${gap.reason}${gap.because === 'no_usage' ? '' : `. ${gap.nextStep}`}`;
  }
  const conclusion = verdict === 'undecided' ? UNDECIDED[undecidedBecause ?? 'chance'] : AMOUNT_WORDS[name][verdict];
  const part = pairs < scenarios && `on ${grouped(pairs)} of ${counted(scenarios, 'scenario')}`;
  const leftOut = gap && `left out where ${gap.because === 'replayed' ? 'a call was replayed' : gap.reason}`;
  const isInstant = name === 'latency' && Math.max(base ?? 0, candidate ?? 0) < INSTANT_MS;
  const shown = isInstant ? { base, candidate } : amount;
  return [`${amountChangeText(shown, format, '', unit)}: ${conclusion}`, part, leftOut].filter(Boolean).join('; ');
}

function amountChangeText(
  { base, candidate, ratio, interval }: Pick<AmountComparison, 'base' | 'candidate' | 'ratio' | 'interval'>,
  format: (value: number) => string,
  absent: string,
  unit: string,
): string {
  const sides = [base, candidate].map((value) => (value === null ? absent : format(value))).join(' → ');
  const parts = [
    sides + unit,
    ratio !== undefined && ratioText(ratio),
    interval && `95% interval ${ratioRange(interval)}`,
  ];
  return parts.filter(Boolean).join(', ');
}
