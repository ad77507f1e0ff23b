import { counted } from '../../util/text.ts';
import type { Figures } from './finding.ts';

/** The figures of a `max_failures` rule. A clean sample does not show that the rate is zero, so it says what it shows. */
export function failuresText({ failures = 0, count, bounds, unscored }: Figures): string {
  const seen = `${counted(failures, 'failure')} in ${counted(count?.of ?? 0, 'conversation')}`;
  const undecided = unscored > 0 ? `, and ${unscored.toLocaleString('en')} undecided` : '';
  const limit = Math.ceil((1 - bounds[0]) * 1000) / 10;
  return `${seen}${undecided}${limit < 100 ? `, which rules out a failure rate above ${limit}%` : ''}`;
}
