import { EXIT } from '../../command/exit.ts';
import type { GateDecision } from './finding.ts';

export const GATE_EXIT: Record<GateDecision, number> = {
  PASS: EXIT.done,
  FAIL: EXIT.failed,
  INSUFFICIENT_EVIDENCE: EXIT.insufficient,
};
