import { addTallies, type Tally } from '../../stats/rate.ts';
import { isThin, type RegressionRule, STEADY_PASSES, type Suspect } from '../compare/index.ts';
import type { Rerun } from './reruns.ts';

/** Reruns that every suspect gets, round by round. Most flaky scenarios pass one of them. */
const SCREENING = [1, 2];

export interface RerunFinding extends Suspect {
  /** `suspected`: still failing when another was confirmed. `unscored`: its reruns gave no verdict. */
  status: 'confirmed' | 'suspected' | 'cleared' | 'unscored';
}

/** Reruns the suspects until each is cleared or one is confirmed, which settles the check. */
export async function confirmRegressions(
  suspects: readonly Suspect[],
  rule: RegressionRule,
  rerun: Rerun,
): Promise<RerunFinding[]> {
  const findings = suspects.map((suspect): RerunFinding => ({ ...suspect, status: 'suspected' }));
  const open = (): RerunFinding[] => findings.filter(({ status }) => status === 'suspected');

  async function rerunRound(round: readonly RerunFinding[], count: number): Promise<void> {
    const ids = round.map(({ scenario }) => scenario);
    const tallies = ids.length > 0 ? await rerun(ids, count) : undefined;
    for (const finding of tallies ? round : open()) {
      const tally = tallies?.get(finding.scenario);
      finding.reruns = addTallies(finding.reruns, tally);
      const left = rule(finding);
      if (!tally) finding.status = 'unscored';
      else if (!left) finding.status = left === 0 ? 'confirmed' : 'cleared';
    }
  }

  for (const count of SCREENING) await rerunRound(open(), count);
  while (!findings.some(({ status }) => status === 'confirmed')) {
    const [next] = open();
    if (!next) break;
    // Doubling keeps the rounds few, and wastes at most half of them on a scenario that then passes.
    await rerunRound([next], Math.min(rule(next) ?? 1, next.reruns.of + 1));
  }
  return findings;
}

/** Reruns each scenario that has not failed until it is steady or fails. Undefined if the reruns broke down. */
export async function confirmPasses(
  tallies: ReadonlyMap<string, Tally>,
  rerun: Rerun,
): Promise<Map<string, Tally> | undefined> {
  const reruns = new Map<string, Tally>();
  const isThinSoFar = ([id, tally]: [string, Tally]): boolean => isThin(addTallies(tally, reruns.get(id)));
  for (let round = 1; round < STEADY_PASSES; round++) {
    const ids = [...tallies].filter(isThinSoFar).map(([id]) => id);
    if (ids.length === 0) break;
    const fresh = await rerun(ids, 1);
    if (!fresh) return undefined;
    for (const [id, tally] of fresh) reruns.set(id, addTallies(tally, reruns.get(id)));
  }
  return reruns;
}
