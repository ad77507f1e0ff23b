import { type Cost, computeCost } from '../../features/cost/index.ts';
import { type ConversationReport, reportOnOtherAttempts, reportOnResult } from '../../features/runs/index.ts';
import type { Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';

/** All that `sparring show` prints of one conversation. */
export interface ConversationView extends ConversationReport {
  /** Those that were not counted, and broke a check. */
  otherAttempts: ConversationReport[];
  cost: Cost;
}

export function readConversation(run: StoredRun, result: Result): ConversationView {
  return {
    ...reportOnResult(run, result),
    otherAttempts: reportOnOtherAttempts(run, result),
    cost: computeCost([result], run.manifest),
  };
}
