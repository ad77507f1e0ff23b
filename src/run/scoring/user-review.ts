import type { Scoring } from '../../engine/setup.ts';
import type { Judge } from '../../judge/judge.ts';
import { type Review, reviewUser } from '../../judge/review.ts';
import { isCutShort } from '../../record/ending.ts';
import { type ConversationRecord, resolveFacts } from '../../record/record.ts';
import { describeFacts, describeGoal, intentAt } from '../../scenario/describe.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { Directions } from '../../user/directions.ts';
import { Fault } from '../../util/fault.ts';

export function isFreeForm(scenario: Scenario): boolean {
  return [1, Infinity].some((turn) => new Directions(scenario, intentAt(scenario, turn)).sentences.length > 0);
}

/** All that the user was told, for a judge to read. */
export function describeBrief(scenario: Scenario, record: ConversationRecord): string {
  const { persona, earlier_goal: earlier, instructions } = scenario;
  const before = earlier && `Before its message ${earlier.until_turn}, it wants instead: ${describeGoal(earlier.goal)}`;
  const facts = describeFacts(resolveFacts(scenario, record));
  return [persona, intentAt(scenario, Infinity), before, facts, instructions].filter(Boolean).join('\n');
}

/**
 * Has the judge review a conversation whose brief has directions that code cannot follow, whatever its outcome. An
 * error of the user's is noted at its turn, and becomes the record's ending. The fault says why there is no verdict.
 */
export async function settleUserErrors(readJudge: () => Judge | string, scoring: Scoring): Promise<Fault | undefined> {
  const { scenario, record, ...asking } = scoring;
  const { events } = record;
  if (isCutShort(record.ending) || !isFreeForm(scenario)) return undefined;
  const acts = events.flatMap((event) => (event.type === 'user' && event.act) || []);
  if (acts.length === 0) return undefined;
  const needsProof = acts.some(({ kind }) => kind === 'improvise');
  const judge = readJudge();
  let review: Review;
  try {
    const question = { ...asking, brief: describeBrief(scenario, record), events, needsProof };
    review = typeof judge === 'string' ? { outcome: 'undecided', reason: judge } : await reviewUser(judge, question);
  } catch (error) {
    if (error instanceof Fault) return error;
    throw error;
  }
  if (review.outcome === 'kept' || (review.outcome === 'undecided' && !needsProof)) return undefined;
  if (review.outcome === 'undecided') {
    const message = `The simulated user followed its directions in its own way, and that could not be reviewed. ${review.reason}`;
    return new Fault('simulator_error', message, { errorCode: 'user_error' });
  }
  const { turn, reason } = review;
  record.events = events.map((event) =>
    event.type === 'user' && event.turn === turn ? { ...event, error: reason } : event,
  );
  record.ending_before_review = record.ending;
  record.ending = 'simulator_error';
  return new Fault('simulator_error', `The simulated user went against its brief at turn ${turn}: ${reason}`, {
    errorCode: 'user_error',
  });
}

/** The record as it was before a review found an error in it, so that it can be reviewed again. */
export function withoutReview(stored: ConversationRecord): ConversationRecord {
  const { ending_before_review: ending, error: _error, error_code: _code, ...record } = stored;
  if (!ending) return stored;
  const events = record.events.map((event) => (event.type === 'user' ? { ...event, error: undefined } : event));
  return { ...record, ending, events };
}
