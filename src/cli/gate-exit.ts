import type { GateDecision } from '../evidence/gate/finding.ts';
import { EXIT } from './exit.ts';

export const GATE_EXIT: Record<GateDecision, number> = {
  PASS: EXIT.done,
  FAIL: EXIT.failed,
  INSUFFICIENT_EVIDENCE: EXIT.insufficient,
};
