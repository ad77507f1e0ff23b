import type { Interval } from '../../stats/interval.ts';
import { MIN_TASKS } from '../../stats/means.ts';
import { tasksToBound } from '../../stats/quantile.ts';
import { counted } from '../../util/text.ts';
import type { Gap } from '../metrics/index.ts';
import { type Figures, insufficient, type RuleFinding, unexercisedFinding } from './finding.ts';
import type { AmountMetric } from './metric.ts';

export const NO_BOUNDS: Interval = [0, Infinity];
export const CROWDED = insufficient(
  'not_measured',
  'Conversations kept this process busy, and may have held each other up.',
  'Run with a lower --concurrency.',
);

export function combineInsufficient(
  figures: Figures | undefined,
  findings: readonly (RuleFinding | false | undefined)[],
): RuleFinding {
  return { decision: 'INSUFFICIENT_EVIDENCE', reasons: findings.flatMap((one) => (one ? one.reasons : [])), figures };
}

export function gapFinding({ because, reason, nextStep }: Gap): RuleFinding {
  const figure =
    because === 'not_recorded'
      ? 'Not recorded'
      : because.startsWith('no_')
        ? 'The cost is unknown'
        : 'The latency is unknown';
  return insufficient('not_measured', `${figure}: ${reason}.`, nextStep);
}

export function nothingFinding({ name }: AmountMetric): RuleFinding {
  return unexercisedFinding(`No conversation says anything about ${name}.`);
}

export function tooFewFinding(tasks: number, { quantile }: AmountMetric): RuleFinding | undefined {
  const needed = Math.max(MIN_TASKS, quantile === undefined ? 0 : tasksToBound(quantile));
  if (tasks >= needed) return undefined;
  const detail = `This rule cannot pass on ${counted(tasks, 'scenario')}: so few leave it with no upper bound.`;
  const otherwise = needed > MIN_TASKS ? ', or a lower quantile, or none for the mean' : '';
  return insufficient('suite_too_small', detail, `Give it at least ${counted(needed, 'scenario')}${otherwise}.`);
}

export function straddlingFinding(isWithin: boolean): RuleFinding {
  const nextStep = isWithin ? 'Add scenarios.' : 'The estimate itself does not clear the limit. Improve the agent.';
  return insufficient('interval_too_wide', 'The interval lies on both sides of the limit.', nextStep);
}
