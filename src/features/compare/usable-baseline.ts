import { passedOf, type Result } from '../../store/result.ts';
import type { Side } from './side.ts';

export function hasCrashed({ ending }: Result): boolean {
  return ending === 'agent_error' || ending === 'unanswered';
}

/** Why a broken agent would look no worse than these results. Undefined when it would. */
export function whyUnusable(results: readonly Result[]): string | undefined {
  const crashed = results.filter(hasCrashed).length;
  if (crashed * 2 > results.length) return `the agent crashed in ${crashed} of ${results.length} conversations`;
  return results.some(passedOf) ? undefined : 'no conversation passed';
}

export function whyUnusableAsBase({ scenarios }: Side): string | undefined {
  return whyUnusable([...scenarios.values()].flatMap(({ results }) => results));
}
