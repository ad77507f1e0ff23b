import type { Ending } from '../../record/ending.ts';
import { type ExportedEvent, exportEvents } from '../../record/exported-events.ts';
import { isFaulted } from '../../record/injected-fault.ts';
import { type ChatMessage, toChatMessages } from '../../record/messages.ts';
import type { ConversationRecord } from '../../record/record.ts';
import { isRichEvent, type RecordEvent } from '../../record/record.ts';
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

export interface ExportedConversation {
  scenario: string;
  replicate: number;
  ending: Ending;
  passed: boolean | null;
  messages: ChatMessage[];
  /** Only where `messages` cannot hold all that happened. */
  events?: ExportedEvent[];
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

/** In scenario order, and with nothing that differs between two runs of the same conversations. */
export function* exportRun(run: StoredRun): Generator<ExportedConversation> {
  for (const result of run.results()) {
    const { scenario, replicate, ending, events, system_prompt } = run.publishable(result);
    const system: ChatMessage[] = system_prompt ? [{ role: 'system', content: system_prompt }] : [];
    const messages = [...system, ...toChatMessages(events)];
    const rich = events.some(needsEvents) && { events: exportEvents(events) };
    yield { scenario, replicate, ending, passed: passedOf(result), messages, ...rich };
  }
}

/** Chat messages would show a call of unknown outcome as one that succeeded. */
function needsEvents(event: RecordEvent): boolean {
  return isRichEvent(event) || isFaulted(event) || (event.type === 'tool' && event.outcome_unknown === true);
}
