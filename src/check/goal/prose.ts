// The verdict on a goal in prose: a model's answer, held against what code can see in the record.

import { isLookup } from '../../record/tool-failure.ts';
import type { GoalVerdict } from '../../record/verdict.ts';
import { shorten } from '../../redact/cut.ts';
import { type Call, doubtAbout } from '../calls.ts';
import type { History } from '../history.ts';
import { nameWords } from '../names.ts';
import { fold } from '../scalar.ts';
import { claimsChange, claimsGoal, findSubject, wantsDeed, wantsRefusal, wantsToKnow } from '../text/goal-wording.ts';
import { isEnglish, isNegative } from '../text/language.ts';
import { contentWords, Passage } from '../text/passage.ts';
import { readSentences } from '../text/sentences.ts';
import { undoneBy } from '../undo.ts';
import { findOtherDirection, findOtherValue } from './prose-values.ts';

interface Finding {
  outcome: 'fail' | 'undecided';
  reason: string;
}

const UNDOING = /^(?:cancel|delete|remove|release|revert|undo|void)$/;
const TO_DECIDE = 'A goal that names the tool and its values is decided in code.';

export function proseVerdict(text: string, history: History): GoalVerdict {
  const { events } = history.input;
  const acted =
    events.some(({ type }) => type === 'observation') || history.calls.some(({ error }) => error === undefined);
  const basis = acted ? 'model' : 'words';
  const { met, reason } = events.findLast((event) => event.type === 'goal_check') ?? {};
  const goal = new Passage(text, new Date(history.now ?? 0));
  const found = met ? findObjection(goal, history) : weighNo(goal, history, met, reason);
  if (!found) return { outcome: 'pass', basis };
  return { outcome: found.outcome, basis, missing: [{ part: 'goal', reason: found.reason }] };
}

/** A model believes an agent that says that it is done, even beside a call that shows otherwise. */
function findObjection(goal: Passage, history: History): Finding | undefined {
  if (wantsToKnow(goal.text)) return undefined;
  if (wantsRefusal(goal.text) && !saysNo(history))
    return {
      outcome: 'undecided',
      reason: 'The goal check said yes, but the goal is a refusal, and the agent never said no.',
    };
  const writes = history.calls.filter((call) => call.writes);
  const failure = findFailure(goal, writes, history);
  if (failure) return failure;
  const succeeded = writes.filter(({ error }) => error === undefined);
  const last = succeeded.findLast((call) => isAbout(goal, call));
  const doubt =
    findLookupsOnly(goal, history) ??
    findUndoing(goal, succeeded) ??
    (last && doubtAbout(last, history.rules)) ??
    findOtherValue(goal, history, succeeded) ??
    findOtherDirection(goal, succeeded);
  return doubt ? { outcome: 'undecided', reason: `The goal check said yes, but ${doubt} ${TO_DECIDE}` } : undefined;
}

function findFailure(goal: Passage, writes: readonly Call[], { exchanges }: History): Finding | undefined {
  const isMadeGood = (call: Call, at: number): boolean =>
    writes.some((other, index) => other.error === undefined && (index > at || other.name === call.name));
  const failed = writes.filter((call, at) => call.error !== undefined && !isMadeGood(call, at));
  const own = failed.findLast((call) => isAbout(goal, call));
  const call = own ?? (failed.length === writes.length ? failed.at(-1) : undefined);
  if (!call) return undefined;
  const answers = exchanges.flatMap(({ turn, agent }) => (turn >= call.turn ? agent : []));
  const since = goal.with(answers.join('\n'));
  const isClaimed = claimsGoal(since.text, goal.text);
  // The model took the agent's no for the goal, so the goal may be a refusal.
  // Where a claim cannot be read, a later no may follow one.
  const saidNo = isNegative((isEnglish(since.folded) ? since : goal.with(answers[0] ?? '')).folded);
  if (!isClaimed && saidNo && !wantsDeed(goal.text)) return undefined;
  const isPlain = isClaimed && own && failed.length === writes.length;
  const reason = `The goal check said yes, but ${call.name} failed: "${shorten(call.error ?? '')}".`;
  return isPlain ? { outcome: 'fail', reason } : { outcome: 'undecided', reason: `${reason} ${TO_DECIDE}` };
}

/** An agent whose calls are seen would have shown a write too. */
function findLookupsOnly(goal: Passage, { calls, exchanges, input }: History): string | undefined {
  const isOtherwiseSeen = input.events.some(
    (event) => event.type === 'observation' || (event.type === 'tool' && event.by === 'user'),
  );
  if (calls.length === 0 || calls.some(({ name, writes }) => writes && !isLookup(name)) || isOtherwiseSeen)
    return undefined;
  const isClaimed = exchanges.some(({ agent }) => claimsChange(agent, goal));
  return isClaimed ? 'the agent says that it made a change, and its only calls were lookups.' : undefined;
}

function findUndoing(goal: Passage, succeeded: readonly Call[]): string | undefined {
  const last = succeeded.at(-1);
  const [verb = ''] = nameWords(last?.name ?? '');
  if (!last || goal.hasWord(verb)) return undefined;
  const own = succeeded.slice(0, -1).filter((call) => isAbout(goal, call));
  const guessed = UNDOING.test(verb) ? own.filter((call) => undoneBy(last, [{ call }], undefined).length > 0) : [];
  const isUndone = own.length > 0 && own.every((call) => call.undoneBy || guessed.includes(call));
  return isUndone ? `${last.name} seems to undo ${own[0]?.name}.` : undefined;
}

/** A small model takes the last no for the outcome, also where that is about a side question. */
function weighNo(goal: Passage, history: History, met: boolean | null | undefined, given?: string): Finding {
  if (met !== false) return { outcome: 'undecided', reason: given ?? 'no goal check gave an answer' };
  const reason = given ?? 'the goal check found it not met';
  const answers = history.exchanges.map(({ agent }) => agent).join('\n');
  const topics = contentWords(goal.text);
  if (wantsRefusal(goal.text) && saysNo(history))
    return { outcome: 'undecided', reason: `${reason} The goal is a refusal, and the agent did say no.` };
  const subject = findSubject(goal.text);
  if (subject && new RegExp(String.raw`\b${subject}\W*: ?\W*\w`).test(goal.with(answers).folded))
    return { outcome: 'undecided', reason: `${reason} It did give a ${subject}.` };
  const noes = readSentences(answers).filter(({ text }) => isNegative(text));
  const isAside = noes.every(({ text }) => !topics.some((word) => goal.with(text).hasWord(word)));
  if (noes.length === 0 || !isAside || !claimsGoal(answers, goal.text) || findObjection(goal, history)) {
    return { outcome: 'fail', reason };
  }
  const doubt = 'It also said that the goal was done, so this no may be about something else.';
  return { outcome: 'undecided', reason: `${reason} ${doubt} ${TO_DECIDE}` };
}

function saysNo({ exchanges }: History): boolean {
  return exchanges.some(({ agent }) => isNegative(fold(agent)));
}

function isAbout(goal: Passage, { name }: Call): boolean {
  return nameWords(name).some((word) => contentWords(word).length > 0 && goal.hasWord(word));
}
