import type { ModelMove } from '../../record/reported-models.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import type { BaselineCheck } from '../baseline/against.ts';
import type { ScenarioChange } from '../compare/changes.ts';
import type { Comparison } from '../compare/compare.ts';

interface Decided {
  /** PASS, FAIL or INSUFFICIENT_EVIDENCE. */
  decision: string;
  reasons?: readonly string[];
}

/** A gate's decision, with each rule put into words. */
export interface ReportedGate extends Decided {
  rules: readonly (Decided & { rule: string; sentence?: string })[];
  nextSteps?: readonly string[];
  movedModels?: readonly ModelMove[];
  relaxed?: readonly string[];
  changes?: readonly ScenarioChange[];
}

/** What a file for CI reports on. Each part that is there gets a section. */
export interface ReportSubject {
  run?: StoredRun;
  comparison?: Comparison;
  against?: BaselineCheck;
  gate?: ReportedGate;
}

export function decisionWithReasons({ decision, reasons = [] }: Decided): string {
  return reasons.length > 0 ? `${decision} (${reasons.join(', ')})` : decision;
}
