import { isDone } from '../check/goal/goal.ts';
import { OTHER_WRITES } from '../check/goal/unasked-writes.ts';
import { History } from '../check/history.ts';
import type { CheckConfig, CheckInput } from '../check/input.ts';
import { hasFields } from '../check/match.ts';
import { advance, type State, visible } from '../check/state.ts';
import { askGoal, type GoalJudge, type GoalQuestion } from '../judge/goal-question.ts';
import type { RecordEvent } from '../record/record.ts';
import type { JsonObject } from '../util/json.ts';
import type { GoalTracker } from './stop-rules.ts';
import type { Transcript } from './transcript.ts';

/** Looks again at a part of the goal only when something has happened that could change it. */
export function trackStructuredGoal(input: CheckInput, rules: CheckConfig): GoalTracker {
  const { scenario, events } = input;
  const { goal } = scenario;
  if (typeof goal === 'string') return { isMet: () => false, isMetInCode: () => false };
  const { state: wanted, checker, [OTHER_WRITES]: _others, ...calls } = goal;
  const holds = (keys: readonly string[]): boolean => isDone(goal, keys, new History(input, rules));
  const bearsOnCalls = (event: RecordEvent): boolean =>
    event.type === 'tool' && (Object.hasOwn(calls, event.name) || Boolean(rules.undoes[event.name]?.length));
  let state: State = { fixtures: { ...rules.initialState, ...scenario.state }, observed: {} };
  let areCallsMet: boolean | undefined;
  let met: boolean | undefined;
  let seen = 0;
  function isMet(): boolean {
    const fresh = events.slice(seen);
    if (met !== undefined && fresh.length === 0) return met;
    seen = events.length;
    if (wanted !== undefined) state = advance(state, fresh);
    if (areCallsMet === undefined || fresh.some(bearsOnCalls)) areCallsMet = holds(Object.keys(calls));
    // A checker reads the whole conversation each time, so it is asked last.
    met =
      areCallsMet &&
      (wanted === undefined || hasFields(wanted as JsonObject, visible(state), 'lenient')) &&
      holds(checker === undefined ? [OTHER_WRITES] : [OTHER_WRITES, 'checker']);
    return met;
  }
  return { isMet, isMetInCode: isMet };
}

/** Asks at most once a turn, and puts the answer in the record. */
export function trackProseGoal(
  reader: GoalJudge,
  question: Omit<GoalQuestion, 'events'>,
  transcript: Transcript,
): GoalTracker {
  let last = { turn: 0, met: false };
  async function isMet(): Promise<boolean> {
    if (last.turn === transcript.turn) return last.met;
    const answer = await askGoal(reader, { ...question, events: transcript.events });
    transcript.add(answer);
    last = { turn: transcript.turn, met: answer.met === true };
    return last.met;
  }
  return { isMet, isMetInCode: () => false };
}
