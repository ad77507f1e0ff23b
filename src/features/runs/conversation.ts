import type { ConversationRecord } from '../../record/record.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { passedOf, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { suggest } from '../../util/suggest.ts';
import { explainVerdict } from '../metrics/index.ts';

/** One conversation with all that is known of it. */
export interface ConversationReport {
  runId: string;
  /** Absent for a log of real people. */
  scenario?: Scenario;
  record: ConversationRecord;
  result: Result;
  reasons: string[];
}

/** Without a replicate: the first that did not pass, or else the first. */
export function findResult(run: StoredRun, scenario: string, replicate?: number): Result {
  const results = run.results().filter((result) => result.scenario === scenario);
  if (results.length === 0) {
    const ids = [...new Set(run.results().map((result) => result.scenario))];
    throw new InputError(`The run has no conversation of "${scenario}". ${suggest(scenario, ids)}`);
  }
  const result =
    replicate === undefined
      ? (results.find((candidate) => !passedOf(candidate)) ?? results[0])
      : results.find((candidate) => candidate.replicate === replicate);
  if (result) return result;
  throw new InputError(
    `${scenario} has no replicate ${replicate}. It has: ${results.map((r) => r.replicate).join(', ')}.`,
  );
}

export function reportOnConversation(run: StoredRun, scenario: string, replicate?: number): ConversationReport {
  return reportOnResult(run, findResult(run, scenario, replicate));
}

/** A conversation's other attempts that broke a check: those that were retried, or that went on after its end. */
export function reportOnOtherAttempts(run: StoredRun, { scenario, replicate }: Result): ConversationReport[] {
  return run
    .replacedResults()
    .filter((other) => other.scenario === scenario && other.replicate === replicate)
    .filter(({ verdict }) => verdict?.checks.some(({ outcome }) => outcome === 'fail'))
    .map((other) => reportOnResult(run, other));
}

export function reportOnResult(run: StoredRun, result: Result): ConversationReport {
  return {
    runId: run.id,
    scenario: run.publishableScenario(result.scenario),
    record: run.publishable(result),
    result,
    reasons: explainVerdict(result),
  };
}
