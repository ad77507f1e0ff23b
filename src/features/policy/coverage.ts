import { counted } from '../../util/text.ts';
import type { CoveredRule } from './map.ts';

export function coverageText(rules: readonly CoveredRule[]): string {
  const covered = rules.filter(({ scenarios }) => scenarios.length > 0);
  return `${covered.length} of the policy's ${counted(rules.length, 'rule')} have scenarios`;
}
