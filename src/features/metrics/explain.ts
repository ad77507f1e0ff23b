import { isUnscoredEnding } from '../../record/ending.ts';
import type { Result } from '../../store/result.ts';
import { shellWord } from '../../util/text.ts';

/** Why a conversation did not pass, in sentences, the most serious first. Empty for a pass. */
export function explainVerdict({ ending, error, error_code, verdict }: Result): string[] {
  if (!verdict || verdict.passed) return [];
  if (isUnscoredEnding(ending)) return [error ?? ending];
  const wanted = verdict.passed === null ? 'undecided' : 'fail';
  const { goal, checks, faults = [] } = verdict;
  const goalReasons = goal.outcome === wanted ? (goal.missing ?? [{ reason: 'not met' }]) : [];
  return [
    ...(ending === 'agent_error' ? [`The agent failed: ${error ?? 'no reason was recorded'}`] : []),
    ...(ending === 'unanswered' ? ["The agent left the user's last message unanswered."] : []),
    ...(error_code === 'user_error' && error ? [error] : []),
    ...goalReasons.map(({ reason }) => `Goal${wanted === 'undecided' ? ' undecided' : ''}: ${reason}`),
    ...checks
      .filter(({ outcome }) => outcome === wanted)
      .map(({ id, turn, reason }) => {
        const what = wanted === 'undecided' ? 'is undecided' : `failed${turn === undefined ? '' : ` at turn ${turn}`}`;
        return `Check ${id} ${what}${reason ? `: ${reason}` : ''}`;
      }),
    ...faults
      .filter(({ outcome }) => outcome === wanted)
      .map(({ tool, reason }) => `The fault on ${tool} could not fire: ${reason}`),
  ];
}

/** The command that prints one conversation, quoted for a shell. */
export function showCommand(runId: string, { scenario, replicate }: Pick<Result, 'scenario' | 'replicate'>): string {
  return `sparring show ${runId} ${shellWord(scenario)} --replicate ${replicate}`;
}
