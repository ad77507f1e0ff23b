import { GoalEvaluator, goalVerdict } from '../check/goal/goal.ts';
import { History } from '../check/history.ts';
import type { CheckConfig, CheckInput } from '../check/input.ts';
import type { GoalCheckEvent, RecordEvent, ToolEvent } from '../record/record.ts';
import { onlyAsks } from '../user/reading.ts';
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

/** Asks at most once a turn, and puts the answer in the record. An answer that only asks a question costs no call. */
export function trackProseGoal(
  ask: () => Promise<GoalCheckEvent>,
  transcript: Transcript,
  history: History,
): GoalTracker {
  let last = { turn: 0, met: false };
  async function isMet(): Promise<boolean> {
    if (last.turn === transcript.turn) return last.met;
    const isOnlyAsking = (event: RecordEvent): boolean => event.type === 'agent' && onlyAsks(event.text);
    if (!last.met && transcript.thisTurn().every(isOnlyAsking)) return false;
    const answer = await ask();
    transcript.add(answer);
    last = { turn: transcript.turn, met: answer.met === true && goalVerdict(history).outcome === 'pass' };
    return last.met;
  }
  return { isMet, isMetInCode: () => false };
}
