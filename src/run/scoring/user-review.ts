import type { Scoring } from '../../engine/setup.ts';
import type { Judge } from '../../judge/judge.ts';
import { type Review, reviewUser } from '../../judge/review.ts';
import { isCutShort } from '../../record/ending.ts';
import { type ConversationRecord, resolveFacts } from '../../record/record.ts';
import { describeFacts, describeGoal, intentAt } from '../../scenario/describe.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { planVisit } from '../../scenario/visits.ts';
import { directionsOf } from '../../user/directions.ts';
import { describeUse } from '../../user/tools.ts';
import { Fault } from '../../util/fault.ts';

export function isFreeForm(scenario: Scenario): boolean {
  const turns = scenario.earlier_goal ? [1, Infinity] : [1];
  return turns.some((turn) => directionsOf(scenario, intentAt(scenario, turn)).sentences.length > 0);
}

/** All that the user was told, for a judge to read. */
export function describeBrief(scenario: Scenario, record: ConversationRecord): string {
  const { persona, earlier_goal: earlier, instructions } = scenario;
  const before = earlier && `Before its message ${earlier.until_turn}, it wants instead: ${describeGoal(earlier.goal)}`;
  const facts = describeFacts(resolveFacts(scenario, record));
  const later = (scenario.visits ?? []).map((_, index) => {
    const plan = planVisit(scenario, {}, index + 2);
    const who = plan.scenario.persona === persona ? 'it' : `another customer (${plan.scenario.persona})`;
    return `In visit ${index + 2}, ${who} wants: ${intentAt(plan.scenario, 1)}\n${describeFacts(plan.facts)}`.trim();
  });
  const seen = record.events.flatMap((event) =>
    event.type === 'tool' && event.by === 'user' ? `It did this itself, and saw: ${describeUse(event)}` : [],
  );
  return [persona, intentAt(scenario, Infinity), before, facts, instructions, ...later, ...seen]
    .filter(Boolean)
    .join('\n');
}

/**
 * Has the judge review a conversation whose brief has directions that code cannot follow, whatever its outcome. An
 * error of the user's is noted at its turn, and becomes the record's ending. The fault says why there is no verdict.
 */
export async function settleUserErrors(readJudge: () => Judge | string, scoring: Scoring): Promise<Fault | undefined> {
  const { scenario, record, ...asking } = scoring;
  const { events, ending_before_review: played } = record;
  if (!played && (isCutShort(record.ending) || !isFreeForm(scenario))) return undefined;
  const acts = events.flatMap((event) => (event.type === 'user' && event.act) || []);
  if (!played && acts.length === 0) return undefined;
  // An error that was found earlier stands until a judge that has passed its probe finds none.
  const needsProof = played !== undefined || acts.some(({ kind }) => kind === 'improvise');
  const judge = readJudge();
  let review: Review;
  try {
    const question = { ...asking, brief: describeBrief(scenario, record), events, needsProof };
    review = typeof judge === 'string' ? { outcome: 'undecided', reason: judge } : await reviewUser(judge, question);
  } catch (error) {
    if (error instanceof Fault) return error;
    throw error;
  }
  if (review.outcome === 'undecided') {
    const message = `The simulated user followed its directions in its own way, and that could not be reviewed. ${review.reason}`;
    return needsProof && !played ? new Fault('simulator_error', message, { errorCode: 'user_error' }) : undefined;
  }
  const found = review.outcome === 'error' ? review : undefined;
  if (!found && !played) return undefined;
  record.events = events.map((event) =>
    event.type === 'user' ? { ...event, error: event.turn === found?.turn ? found.reason : undefined } : event,
  );
  const ending = played ?? record.ending;
  record.ending = found ? 'simulator_error' : ending;
  record.ending_before_review = found && ending;
  const message = `The simulated user went against its brief at turn ${found?.turn}: ${found?.reason}`;
  return found && new Fault('simulator_error', message, { errorCode: 'user_error' });
}
