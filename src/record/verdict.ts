export type Outcome = 'pass' | 'fail' | 'not_exercised' | 'undecided';

export interface CheckVerdict {
  id: string;
  outcome: Outcome;
  /** For a failure, the turn at which the check was first broken. */
  turn?: number;
  /** The turn at which the user stated the constraint. Absent when it held from the start or was never stated. */
  stated_at?: number;
  reason?: string;
  /** Set when a model decided. */
  judged?: true;
  /** One breach fails a pull request or a release, whatever reruns say. */
  critical?: true;
  /** For a rubric with `each_turn`: one for each answer that was judged. */
  scores?: TurnScore[];
}

export interface TurnScore {
  turn: number;
  /** `not_exercised` where the rubric did not apply to the answer. */
  outcome: Outcome;
  /** Only a pass or a failure has one. */
  score?: number;
}

/** What became of one of the scenario's `faults`. */
export interface FaultVerdict {
  tool: string;
  /** `undecided` where it could not have fired, so that the conversation cannot pass. */
  outcome: 'fired' | 'not_fired' | 'undecided';
  reason?: string;
}

export interface GoalVerdict {
  outcome: Exclude<Outcome, 'not_exercised'>;
  /**
   * What the outcome rests on. `code`: tool calls or state. `model`: a model's reading of a conversation in which the
   * agent did something. `words`: a model's reading of nothing but what the agent said. `imported`: another program.
   */
  basis: 'code' | 'model' | 'words' | 'imported';
  /**
   * The parts that were not met. `part` is a tool's name, `state`, `checker`, `goal`, or `*` for unasked writes.
   * `turn` is that of the call at fault, if there is one.
   */
  missing?: { part: string; reason: string; turn?: number }[];
  /** For a structured goal, the share of its parts that were met after each turn, from turn 1. */
  progress?: number[];
  /** Tools outside the goal that were called and may write, but are not known to have done harm. */
  other_calls?: string[];
}

export interface Verdict {
  /** The goal was met and no check failed. Null when the conversation is unscored. */
  passed: boolean | null;
  goal: GoalVerdict;
  checks: CheckVerdict[];
  /** In the order of the scenario's `faults`. Absent where it has none. */
  faults?: FaultVerdict[];
}

/** Such as "by turn: 3, n/a, 2, ?". */
export function describeScores(scores: readonly TurnScore[]): string {
  const each = scores.map(({ outcome, score }) => score ?? (outcome === 'undecided' ? '?' : 'n/a'));
  return each.length > 0 ? `by turn: ${each.join(', ')}` : '';
}
