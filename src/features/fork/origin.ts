import type { ConversationRecord } from '../../record/record.ts';
import type { SuiteEntry } from '../../scenario/scenario.ts';
import type { Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { findResult } from '../runs/index.ts';

/** The recorded conversation that branches start from. */
export interface Origin {
  run: StoredRun;
  /** The scenario as it was then. */
  entry: SuiteEntry;
  result: Result;
  record: ConversationRecord;
}

export function readOrigin(run: StoredRun, scenario: string, replicate?: number): Origin {
  const result = findResult(run, scenario, replicate);
  const entry = run.scenarios().get(scenario);
  if (!entry) {
    throw new InputError(
      `${scenario} is a logged conversation, which has no simulated user to continue it. See: sparring scenarios derive`,
    );
  }
  if (result.turns === 0) throw new InputError(`${scenario} ended before its first turn, so there is nothing to fork.`);
  const record = run.conversation(result);
  if (record.withheld) {
    throw new InputError(
      `${scenario} holds credentials that cannot be put back here. Fork it on the machine that ran it, or run it again.`,
    );
  }
  return { run, entry, result, record };
}
