import type { Verdict } from '../../record/verdict.ts';

const REASON =
  'its credentials are masked and cannot be put back here. Rescore it on the machine that ran it, with the same environment variables';

/** For a conversation that cannot be read as it was. Its verdict stands only while nothing that decided it has changed. */
export function withheldVerdict(earlier: Verdict | undefined, isUnchanged: boolean): Verdict {
  if (earlier && isUnchanged) return earlier;
  const goal = { outcome: 'undecided' as const, basis: 'code' as const, missing: [{ part: 'goal', reason: REASON }] };
  return { passed: null, goal, checks: [] };
}
