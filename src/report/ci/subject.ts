import type { Comparison } from '../../evidence/comparison/compare.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import type { BaselineCheck } from '../../workflows/baseline/against.ts';

interface Decided {
  /** PASS, FAIL or INSUFFICIENT_EVIDENCE. */
  decision: string;
  reasons?: readonly string[];
}

export interface GateRuleReport extends Decided {
  /** The rule in words, where `metric` alone does not say it. */
  rule?: string;
  metric?: string;
  sentence?: string;
}

export interface GateReport extends Decided {
  rules: readonly GateRuleReport[];
}

/** What a file for CI reports on. Each part that is there gets a section. */
export interface ReportSubject {
  run?: StoredRun;
  comparison?: Comparison;
  against?: BaselineCheck;
  gate?: GateReport;
}

export function ruleName({ rule, metric }: GateRuleReport, index: number): string {
  return rule ?? `rule ${index + 1}${metric ? `: ${metric}` : ''}`;
}

export function decisionText({ decision, reasons = [] }: Decided): string {
  return reasons.length > 0 ? `${decision} (${reasons.join(', ')})` : decision;
}
