import type { Played, Rules } from '../check/case.ts';
import { goalReadsMessages, goalStatus } from '../check/goal.ts';
import { askGoal, type GoalQuestion, type GoalReader } from '../judge/goal-question.ts';
import type { GoalWatch } from './referee.ts';
import type { Transcript } from './transcript.ts';

/** Looks again only when something has happened that could change the answer. */
export function watchStructuredGoal(played: Played, rules: Rules): GoalWatch {
  const readsMessages = goalReadsMessages(played.scenario.goal);
  let met: boolean | undefined;
  let seen = 0;
  function isMet(): boolean {
    const fresh = played.events.slice(seen);
    seen = played.events.length;
    const mayHaveChanged = fresh.some(({ type }) => readsMessages || type === 'tool' || type === 'observation');
    if (met === undefined || mayHaveChanged) met = goalStatus(played, rules).met;
    return met;
  }
  return { isMet, isMetInCode: isMet };
}

/** Asks at most once a turn, and puts the answer in the record. */
export function watchProseGoal(
  reader: GoalReader,
  question: Omit<GoalQuestion, 'events'>,
  transcript: Transcript,
): GoalWatch {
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
