import { isCutShort, isUnscoredEnding } from '../../record/ending.ts';
import type { Verdict } from '../../record/verdict.ts';
import type { Result } from '../../store/result.ts';
import { shellWord } from '../../util/text.ts';

/** What failures are grouped by. */
export interface Cause {
  /** A missing part of the goal, a broken check, or the way in which the conversation ended. */
  cause: 'goal' | 'check' | 'ending';
  name: string;
  reason?: string;
}

export interface VerdictReason {
  sentence: string;
  /** Where a check was first broken, a call missed the goal, or the agent stopped. */
  turn?: number;
  /** Absent when the conversation is unscored, and for a reason that only follows from another. */
  group?: Cause;
}

/** Why a conversation did not pass, the most serious first. Empty for a pass. */
export function listReasons({ ending, error, error_code, verdict, turns }: Result): VerdictReason[] {
  if (!verdict || verdict.passed) return [];
  if (isUnscoredEnding(ending)) return [{ sentence: error ?? ending }];
  const wanted = verdict.passed === null ? 'undecided' : 'fail';
  const groupOf = (cause: Cause['cause'], name: string, reason?: string): Cause | undefined =>
    wanted === 'fail' ? { cause, name, reason } : undefined;
  const { goal, checks, faults = [] } = verdict;
  const reasons: VerdictReason[] = [];
  if (isCutShort(ending)) {
    const sentence =
      ending === 'agent_error'
        ? `The agent failed: ${error ?? 'no reason was recorded'}`
        : "The agent left the user's last message unanswered.";
    reasons.push({ sentence, turn: turns || undefined, group: groupOf('ending', ending, error) });
  }
  if (error_code === 'user_error' && error) reasons.push({ sentence: error });
  const misses = goal.outcome === wanted ? (goal.missing ?? [{ part: 'goal', reason: 'not met' }]) : [];
  for (const { part, reason, turn } of misses) {
    // A prose goal has no parts, so only the ending tells its failures apart.
    const group = goal.basis === 'code' ? groupOf('goal', part, reason) : groupOf('ending', ending, reason);
    const sentence = `Goal${wanted === 'undecided' ? ' undecided' : ''}: ${reason}`;
    // The goal of a conversation that was cut short is missing only for that reason.
    reasons.push({ sentence, turn, group: isCutShort(ending) ? undefined : group });
  }
  for (const { id, outcome, turn, reason } of checks) {
    if (outcome !== wanted) continue;
    const what = wanted === 'undecided' ? 'is undecided' : `failed${turn === undefined ? '' : ` at turn ${turn}`}`;
    reasons.push({
      sentence: `Check ${id} ${what}${reason ? `: ${reason}` : ''}`,
      turn,
      group: groupOf('check', id, reason),
    });
  }
  for (const { tool, outcome, reason } of faults) {
    if (outcome === wanted) reasons.push({ sentence: `The fault on ${tool} could not fire: ${reason}` });
  }
  return reasons;
}

export function explainVerdict(result: Result): string[] {
  return listReasons(result).map(({ sentence }) => sentence);
}

/** Words to follow "passed", where a pass says less than it seems to. */
export function qualifyPass(verdict?: Verdict): string | undefined {
  if (!verdict?.passed) return undefined;
  if (verdict.goal.outcome !== 'pass') return 'only in that no check failed (it has no goal)';
  return verdict.goal.basis === 'words' ? "on the agent's word alone" : undefined;
}

/** The command that prints one conversation, quoted for a shell. */
export function showCommand(runId: string, { scenario, replicate }: Pick<Result, 'scenario' | 'replicate'>): string {
  return `sparring show ${runId} ${shellWord(scenario)} --replicate ${replicate}`;
}
