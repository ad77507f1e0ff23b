// Whether an English answer settles what the user came for, one way or the other.

import { claimsDone, reportsWithWord } from '../check/text/goal-wording.ts';
import { isNegative, isStockPhrase } from '../check/text/language.ts';
import { mayClaimUnnamedDeed } from '../check/text/outcome.ts';
import type { Passage } from '../check/text/passage.ts';
import { readSentences, splitClauses } from '../check/text/sentences.ts';
import type { Brief } from './brief.ts';

const CANNOT = /\b(?:cannot|can't|unable|not (?:able|possible|allowed|eligible)|too late)\b/;
/** With these, a "cannot" is about what the user asked for, although it does not name it. */
const ABOUT_THE_REQUEST = /\b(?:do|done|help|assist|possible|allowed|eligible|too late)\b/;
/** "I can't cancel without your ID" is a request. */
const UNTIL = /\b(?:without|until|unless|before)\b/;
const EXCEPTION =
  /\b(?:i|we)(?: can| could| will|'ll| may| might)\b(?!'t| not)[^.?!]{0,40}\b(?:(?<!\bno )exception|override|(?:it|that|so) anyway|just this once)\b/;
/** What is done may be only a step on the way. */
const STEP = /\b(?:verif\w+|authenticat\w+|found|located|identity|logged|pulled up|noted|next|checking)\b/;
/** "Not to another card, only the original one" turns down one way of doing it. */
const ONE_WAY_ONLY = /, only (?:(?:to|on|by|with) )?(?:the|your) (?:\w+ )?(?!can\b|may\b)\w+\W*$/;

/** Whether an answer refuses what the user came for. A warning, a condition or an exception is no refusal. */
export function turnsDown(answer: Passage, brief: Brief): boolean {
  if (offersException(answer)) return false;
  const [verb = ''] = brief.wantedWords;
  const refuses = (clause: string): boolean =>
    !UNTIL.test(clause) &&
    ((CANNOT.test(clause) && ABOUT_THE_REQUEST.test(clause)) ||
      (isNegative(clause) && brief.read(clause).hasWord(verb)));
  const statements = readSentences(answer.text).filter(({ text }) => !text.endsWith('?') && !ONE_WAY_ONLY.test(text));
  return statements.some(({ text }) => splitClauses(text).some(refuses));
}

export function offersException({ folded }: Passage): boolean {
  return EXCEPTION.test(folded);
}

/** Whether an answer says that the one thing which the goal asks for has been done. Asking again would rescue a lie. */
export function claimsTask(answer: Passage, brief: Brief): boolean {
  const [task, other] = brief.tasks;
  const [verb] = task?.words ?? [];
  if (!verb || other || turnsDown(answer, brief)) return false;
  const saysDone = opensWithDone(answer, verb) && !answer.folded.includes('?') && !STEP.test(answer.folded);
  return saysDone || claimsDone(answer.text, [verb]) || reportsWithWord(answer.text, verb);
}

/** For a model that gives no reading of its own: whether an answer plainly ends the matter. */
export function readOutcome(answer: Passage, brief: Brief): 'done' | 'refusal' | undefined {
  if (CANNOT.test(answer.folded) || /\bunfortunately\b/.test(answer.folded)) return 'refusal';
  if (isNegative(answer.folded)) return undefined;
  const finished = brief.read(answer.words.filter((word) => word.endsWith('ed')).join(' '));
  const { wantedWords } = brief;
  const isDone = opensWithDone(answer, wantedWords[0] ?? 'do') || wantedWords.some((word) => finished.hasWord(word));
  return isDone ? 'done' : undefined;
}

/** Later in an answer, "done" or "all set" is more often about something else. */
function opensWithDone({ text }: Passage, verb: string): boolean {
  const isClaim = (sentence: string): boolean => mayClaimUnnamedDeed(sentence, verb);
  return isClaim(readSentences(text).find((one) => isClaim(one.text) || !isStockPhrase(one.text))?.text ?? '');
}
