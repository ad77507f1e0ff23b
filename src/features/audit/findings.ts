import { isUnscoredEnding } from '../../record/ending.ts';
import { passedOf, type Result } from '../../store/result.ts';
import { explainVerdict } from '../metrics/index.ts';
import { WITHHELD } from './live-writes.ts';

export type AuditOutcome = 'caught' | 'missed' | 'not_applicable' | 'unscored';

/** What became of one fault in one scenario. */
export interface MutationFinding {
  fault: string;
  outcome: AuditOutcome;
  /** What the faulty agent did. */
  did?: string;
  /** Why it failed, was left out or is unscored. */
  reason?: string;
}

export interface Unexercised {
  id: string;
  /** Absent for a project-wide check that no scenario exercised. */
  scenario?: string;
  reason: string;
}

/** `did` is what the fault did in the last attempt at the scenario. */
export function classifyResult(result: Result | undefined, did?: string): Omit<MutationFinding, 'fault'> {
  if (!result) return { outcome: 'unscored', reason: 'the run stopped before it' };
  if (result.error_code === 'write_withheld') return { outcome: 'not_applicable', reason: WITHHELD };
  const [reason] = explainVerdict(result);
  if (passedOf(result) === null) return { outcome: 'unscored', did, reason };
  if (did === undefined) return { outcome: 'not_applicable', reason: 'the fault changed nothing in this conversation' };
  return { outcome: passedOf(result) ? 'missed' : 'caught', did, reason };
}

/** Checks that had nothing to decide, and lines that the user never got to say. */
export function findUnexercised(results: readonly Result[], projectWide: readonly string[]): Unexercised[] {
  const scored = results.filter(({ ending }) => !isUnscoredEnding(ending));
  const idle = scored.flatMap(({ scenario, verdict, undelivered = [] }) => {
    const reasons = new Map<string, string>();
    for (const { line } of undelivered) {
      if (line.kind === 'constraint') reasons.set(line.id, 'the user never got to state it');
    }
    for (const { id, outcome, reason = 'nothing that it checks came up in the conversation' } of verdict?.checks ??
      []) {
      if (outcome === 'not_exercised') reasons.set(id, reason);
    }
    for (const { tool, outcome, reason = '' } of verdict?.faults ?? []) {
      if (outcome === 'not_fired') reasons.set(`the fault on ${tool}`, reason);
    }
    return [...reasons].map(([id, reason]) => ({ id, scenario, reason }));
  });
  const isNeverExercised = (id: string): boolean =>
    scored.length > 0 && idle.filter((check) => check.id === id).length === scored.length;
  return [
    ...projectWide.filter(isNeverExercised).map((id) => ({ id, reason: 'no scenario exercised it' })),
    ...idle.filter(({ id }) => !projectWide.includes(id)),
  ];
}
