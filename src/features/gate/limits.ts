import { parseDuration } from '../../config/duration.ts';
import { counted } from '../../util/text.ts';
import type { Rule } from './release.ts';
import { LIMITS, type RuleLimits } from './release.ts';

export type Unit = 'money' | 'ms';

export type AmountRule = Extract<Rule, { metric: 'cost' | 'latency' }>;

export const UNITS: Record<AmountRule['metric'], Unit> = { cost: 'money', latency: 'ms' };

export function isAmountRule(rule: Rule): rule is AmountRule {
  return Object.hasOwn(UNITS, rule.metric);
}

export type ShareLimit =
  | { kind: 'at_least' | 'at_most' | 'no_worse_than_baseline_by'; share: number }
  | { kind: 'max_failures'; count: number };

/** A rule on cost or latency writes these as `at_most` and `no_worse_than_baseline_by`. */
export type AmountLimit = { kind: 'max_amount'; amount: number; unit: Unit } | { kind: 'max_rise'; rise: number };

export type Limit = ShareLimit | AmountLimit;

export function listLimits(rule: Rule): Limit[] {
  return isAmountRule(rule) ? listAmountLimits(rule) : listShareLimits(rule);
}

export function listShareLimits(rule: RuleLimits): ShareLimit[] {
  return LIMITS.filter((kind) => rule[kind] !== undefined).map((kind) =>
    kind === 'max_failures' ? { kind, count: Number(rule[kind]) } : { kind, share: Number(rule[kind]) },
  );
}

export function listAmountLimits({ at_most: most, no_worse_than_baseline_by: rise }: RuleLimits): AmountLimit[] {
  const limits: AmountLimit[] = [];
  if (typeof most === 'string') limits.push({ kind: 'max_amount', amount: parseDuration(most), unit: UNITS.latency });
  if (typeof most === 'number') limits.push({ kind: 'max_amount', amount: most, unit: UNITS.cost });
  if (rise !== undefined)
    limits.push({ kind: 'max_rise', rise: typeof rise === 'string' ? Number.parseFloat(rise) / 100 : rise });
  return limits;
}

export function limitText(limit: Limit): string {
  const percent = (share: number): number => Number((share * 100).toPrecision(10));
  switch (limit.kind) {
    case 'max_failures':
      return `with at most ${counted(limit.count, 'failure')}`;
    case 'max_amount': {
      const { amount, unit } = limit;
      return `at most ${unit === 'money' ? amount : amount < 1000 ? `${amount} ms` : `${amount / 1000} s`}`;
    }
    case 'max_rise':
      return `no worse than the baseline by ${percent(limit.rise)}%`;
    case 'no_worse_than_baseline_by':
      return `no worse than the baseline by ${counted(percent(limit.share), 'point')}`;
    default:
      return `${limit.kind.replace('_', ' ')} ${percent(limit.share)}%`;
  }
}
