import { GoalEvaluator, goalVerdict } from '../check/goal/goal.ts';
import { History } from '../check/history.ts';
import type { CheckConfig, CheckInput } from '../check/input.ts';
import { mayReportDeed, wantsDeed } from '../check/text/goal-wording.ts';
import type { GoalCheckEvent, ToolEvent } from '../record/record.ts';
import { endsAsking, onlyAsks } from '../user/waiting.ts';
import type { GoalTracker } from './stop-rules.ts';
import type { Transcript } from './transcript.ts';

/** `unfinished` holds the tool calls whose events will be replaced when they finish. */
export function trackStructuredGoal(
  input: CheckInput,
  rules: CheckConfig,
  unfinished: ReadonlySet<ToolEvent>,
): GoalTracker {
  const { goal } = input.scenario;
  let evaluator: GoalEvaluator | undefined;
  let readUnfinished: ToolEvent[] = [];

  function isMet(): boolean {
    if (typeof goal === 'string') return false;
    // The evaluator reads each event once, so it starts again when one that it has read was replaced.
    if (readUnfinished.some((event) => !unfinished.has(event))) evaluator = undefined;
    readUnfinished = [...unfinished];
    evaluator ??= new GoalEvaluator(goal, new History(input, rules));
    return evaluator.isDone();
  }

  return { isMet, isMetInCode: isMet };
}

/** Asks at most once a turn, and puts the answer in the record. An answer that cannot have met the goal costs no call. */
export function trackProseGoal(
  ask: () => Promise<GoalCheckEvent>,
  transcript: Transcript,
  history: History,
): GoalTracker {
  let last = { turn: 0, met: false };
  async function isMet(): Promise<boolean> {
    if (last.turn === transcript.turn) return last.met;
    if (!last.met && isStillAsking(transcript, history)) return false;
    const answer = await ask();
    transcript.add(answer);
    last = { turn: transcript.turn, met: answer.met === true && goalVerdict(history).outcome === 'pass' };
    return last.met;
  }
  return { isMet, isMetInCode: () => false };
}

/** The agent only asks a question, or it asks one on the way to a deed, and has neither made a write nor claimed one. */
function isStillAsking(transcript: Transcript, history: History): boolean {
  const events = transcript.thisTurn();
  if (events.every((event) => event.type === 'agent' && onlyAsks(event.text))) return true;
  const { goal } = history.input.scenario;
  if (typeof goal !== 'string' || !wantsDeed(goal) || history.attempts.some(({ writes }) => writes)) return false;
  if (transcript.userCalls.length > 0 || events.some(({ type }) => type === 'observation')) return false;
  const answer = events.flatMap((event) => (event.type === 'agent' ? event.text : [])).join('\n');
  return endsAsking(answer) && !mayReportDeed(answer, goal);
}
