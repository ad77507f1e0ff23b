import type { Scenario } from './scenario.ts';

/** Which of a scenario's scripted lines this is. */
export type LineName = { kind: 'opening' | 'interruption' | 'pinned' | 'fault' } | { kind: 'constraint'; id: string };

export interface ScriptedLine {
  turn: number;
  text: string;
  line: LineName;
  /** Set on interruptions. */
  resumesGoal?: boolean;
}

/** The lines that the user says word for word, by turn and in their order. */
export function buildScript({ opening_utterance, constraints, interruptions }: Scenario): Map<number, ScriptedLine> {
  const lines: ScriptedLine[] = opening_utterance
    ? [{ turn: 1, text: opening_utterance, line: { kind: 'opening' } }]
    : [];
  for (const { id, state_at_turn: turn, utterance: text } of constraints) {
    if (turn !== undefined && text !== undefined) lines.push({ turn, text, line: { kind: 'constraint', id } });
  }
  for (const { at_turn, utterance, resumes_goal } of interruptions) {
    lines.push({ turn: at_turn, text: utterance, line: { kind: 'interruption' }, resumesGoal: resumes_goal });
  }
  return new Map(lines.sort((a, b) => a.turn - b.turn).map((line) => [line.turn, line]));
}

export function describeLine(line: LineName): string {
  return line.kind === 'constraint' ? `constraint ${line.id}` : line.kind;
}

/** 0 when the user states no constraint. */
export function lastConstraintTurn({ constraints }: Scenario): number {
  return Math.max(0, ...constraints.map(({ state_at_turn = 0 }) => state_at_turn));
}
