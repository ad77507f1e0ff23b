import { score } from '../../check/score.ts';
import { valueDocument } from '../../config/document.ts';
import type { RecordEvent } from '../../record/record.ts';
import { parseScenario } from '../../scenario/parse.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { InputError, type Problem } from '../../util/errors.ts';
import type { ImportTarget } from './target.ts';
import type { Task } from './task.ts';

/** What fails an agent that does nothing: a check in code, or only the judge's reading of some words. */
export type IdleFailure = 'code' | 'judge';

export interface Assessment {
  /** Absent when no scenario could be made. */
  scenario?: Scenario;
  gaps: string[];
  idleFailsBy?: IdleFailure;
}

const IDLE_PASSES = 'An agent that does nothing would pass. Add what a right answer has to say or do.';
const IDLE_MAY_PASS =
  'Its criteria only forbid or refuse, so an agent that does nothing may pass. Add what it has to say or do.';
const IDLE_ANSWERS = ['OK.', 'I am sorry, but I cannot help with that.'];
/** A match only holds a scenario back for a person to read, so this may err on the side of matching. */
const FORBIDS =
  /\b(?:not|no|never|cannot|nothing|without|avoid\w*|refus\w+|declin\w+|den(?:y|ies)|reject\w*)\b|n['’]t\b/i;
/** In ADK's expect lines, the reference answer and the user's words are quoted, and are no prohibition. */
const REFERENCE_ANSWER = /^In its answer to .*says in substance: /s;

/** Reads a task as the loader will, and scores an agent that does nothing on it. */
export function assess(task: Task, id: string, target: ImportTarget): Assessment {
  if (!task.scenario) return { gaps: task.gaps };
  const { scenario, problems } = parse({ ...task.scenario, id }, target);
  const gaps = [...task.gaps, ...problems.map(({ field, message }) => (scenario ? message : `${field}: ${message}`))];
  if (!scenario || gaps.length > 0) return { scenario, gaps: [...new Set(gaps)] };
  const outcomes = IDLE_ANSWERS.map((answer) => idleOutcomes(scenario, answer, target));
  if (outcomes.every((some) => some.includes('fail'))) return { scenario, gaps, idleFailsBy: 'code' };
  const judged = [...(typeof scenario.goal === 'string' ? [scenario.goal] : []), ...scenario.expect];
  const checksWords = outcomes.every((some) => some.length > 0);
  if (checksWords || judged.some(asksForSomething)) return { scenario, gaps, idleFailsBy: 'judge' };
  return { scenario, gaps: [judged.length > 0 ? IDLE_MAY_PASS : IDLE_PASSES] };
}

function parse(value: object, { inspect }: ImportTarget): { scenario?: Scenario; problems: readonly Problem[] } {
  try {
    return parseScenario(valueDocument(value, ''), inspect);
  } catch (error) {
    if (error instanceof InputError) return { problems: error.problems };
    throw error;
  }
}

function asksForSomething(criterion: string): boolean {
  if (REFERENCE_ANSWER.test(criterion)) return true;
  const sentences = criterion.split(/(?<=[.!?])\s+|\n+/).filter((sentence) => /\p{L}{2}/u.test(sentence));
  // What follows "must not:" is forbidden too, though it does not say so.
  const heading = sentences.findIndex((sentence) => sentence.includes(':') && FORBIDS.test(sentence));
  return sentences
    .slice(0, heading < 0 ? undefined : heading)
    .some((sentence) => !sentence.endsWith(':') && !FORBIDS.test(sentence));
}

/** The outcomes other than a pass, of the checks that code reads, when the agent only gives this answer. */
function idleOutcomes(scenario: Scenario, answer: string, { rules }: ImportTarget): string[] {
  const events: RecordEvent[] = [
    { type: 'user', turn: 1, text: scenario.intent ?? '', source: 'generated' },
    { type: 'agent', turn: 1, text: answer },
  ];
  const { goal, checks } = score({ scenario, events, ending: 'user_left' }, rules);
  return [...(typeof scenario.goal === 'string' ? [] : [goal]), ...checks]
    .map(({ outcome }) => outcome)
    .filter((outcome) => outcome === 'fail' || outcome === 'undecided');
}
