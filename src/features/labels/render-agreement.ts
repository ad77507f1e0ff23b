import { countOf, range } from '../../format/numbers.ts';
import type { Kappa, NoKappaReason } from '../../stats/kappa.ts';
import type { Correction } from './calibration.ts';
import type { Realism } from './realism.ts';

const NO_KAPPA: Record<NoKappaReason, string> = {
  no_labels: 'no labels',
  one_rater: 'no conversation has two raters',
  verdict_never_varies: 'the verdict is always the same',
  labels_never_vary: 'the raters always give the same answer',
  unlabelled_stratum: 'only passes, or only failures, are labelled',
};

export function kappaText(agreement: Kappa): string {
  if (agreement.kappa === undefined) return `undefined (${NO_KAPPA[agreement.reason]})`;
  const [low, high] = agreement.interval;
  return `${agreement.kappa.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)})`;
}

/** For an estimate or a bound, which can fall between two counts. */
export function finePercent(share: number): string {
  return `${Number((share * 100).toFixed(1))}%`;
}

export function correctionText({ rate, bounds, interval, automatic }: Correction): string {
  const estimate = rate === undefined ? `between ${bounds.map(finePercent).join(' and ')}` : finePercent(rate);
  return `${estimate} (${range(interval, automatic.of)})`;
}

export function realismText(realism: Pick<Realism, 'realistic' | 'sampled' | 'unlabelled' | 'lowerBound'>): string {
  const { realistic, sampled, unlabelled, lowerBound } = realism;
  const missing = unlabelled > 0 ? ` (${unlabelled} unlabelled)` : '';
  return `${countOf({ passed: realistic, of: sampled })} rated realistic${missing}, lower bound ${finePercent(lowerBound)}`;
}
