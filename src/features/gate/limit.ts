import { counted } from '../../util/text.ts';
import { LIMITS, type RuleLimits } from './release.ts';

export type Limit =
  | { kind: 'at_least' | 'at_most' | 'no_worse_than_baseline_by'; share: number }
  | { kind: 'max_failures'; count: number };

export function limitsOf(rule: RuleLimits): Limit[] {
  return LIMITS.flatMap((kind): Limit[] => {
    const value = rule[kind];
    if (value === undefined) return [];
    return [kind === 'max_failures' ? { kind, count: value } : { kind, share: value }];
  });
}

export function limitText(limit: Limit): string {
  if (limit.kind === 'max_failures') return `with at most ${counted(limit.count, 'failure')}`;
  const amount = Number((limit.share * 100).toPrecision(10));
  if (limit.kind === 'no_worse_than_baseline_by') return `no worse than the baseline by ${counted(amount, 'point')}`;
  return `${limit.kind.replace('_', ' ')} ${amount}%`;
}
