// Whether an English answer leaves the agent waiting for the user, and for what.

import { isQuestion } from '../check/text/manner.ts';
import { readSentences } from '../check/text/sentences.ts';
import { ASKS_TO_KNOW, wantsValue } from './questions.ts';
import { listAsQuestions } from './request-list.ts';
import { MAX_READ } from './user.ts';

export const OPEN_QUESTION =
  /\b(?:any|some)thing (?:else|more|further)\b|\bwhat else\b|\b(?:how|what) (?:else )?(?:can|may) (?:i|we) (?:help|assist|do)\b|\bwhat do you need\b|\b(?:further|more|other) (?:help|assistance|questions)\b|\b(?:will|would|is) that (?:be )?all\b(?! (?:right|correct|accurate|ok|okay|good))/;
export const REQUEST = new RegExp(
  String.raw`^(?:what|which) \w+ (?:do|would|should|will|are|is)\b|\b(?:please (?!wait|hold|note|allow|bear|contact|call|let me know if)|tell me|provide|confirm\b)|${ASKS_TO_KNOW}`,
);
export const CHECKS_DETAILS =
  /(?<!\bi can |\bi'll |\bi will )\b(?:confirm|confirming|verify|give confirmation|to (?:make|be) sure|ensure that|(?:review|check) (?:the|these)|to check)\b|\b(?:correct|right)\?/;
const STARTS_QUESTION =
  /^(?:\w+, )?(?:\w+ )?(?:what|which|when|where|who|how)\b|^(?:\w+, )?(?:shall|should|may|can|could|would|do|is|are) (?:i|you)\b/;
const READS_BACK = /^(?:\w+, )?(?:please|(?:can|could) you(?: please)?) confirm\b/;
const SUGGESTS = /\b(?:such as|for (?:example|instance)|perhaps|maybe)\b|(?:,|\belse) like\b/;
const APPROVAL = '(?:go-ahead|green light|approval|confirmation|permission|consent|ok|okay|yes)';
/** Ways to ask for a yes with no question. */
const AWAITS_YES = new RegExp(
  [
    String.raw`\b(?:just )?say the word\b|^ready when you are\b|^(?:just )?confirm,? and\b`,
    String.raw`\b(?:just )?let (?:me|us) know(?:,? and\b| (?:if|whether) you(?:'d| would)? (?:like|want|wish)(?: me| us)? to (?:proceed|go ahead|continue|do (?:so|that|it))\b)`,
    String.raw`\b(?:give (?:me|us) (?:the|your|an?)|(?:(?:i|we) (?:just |only )?need|awaiting|waiting for|(?:do|may) (?:i|we) have|on) your) ${APPROVAL}(?=[,.!?:]|$| (?:to|and|before|first)\b)`,
    String.raw`\b(?:just )?(?:reply|say|type|answer)(?: with)? "?yes\b"?`,
  ].join('|'),
);
/** This asks for a yes only where the agent is the one who would act. */
const IF_YOU_AGREE =
  /\b(?:if|once|when|as soon as) you(?:(?:'d| would)? (?:like|want|wish|prefer|confirm|approve|agree)|(?:'re| are) (?:happy|ready|sure)(?: with (?:that|this))?)(?=[,.!]|$)/;
const OWN_ACT = /\b(?:i|we)(?: can| could| will|'ll|'m happy to| am happy to)\b(?!'t| not)/;
const RECOMMENDS = /\b(?:i|we) (?:can|could|recommend|suggest)\b(?!')/;
/** A statement with none of these words, nor those above, is not waiting for a yes. */
const HINTS_AT_YES =
  /\b(?:yes|y\/n|proceed|go.ahead|confirm|(?:you|your) (?:approv\w+|permission|consent|agree\w*)|(?:reply|say|type|answer)\b.{0,12}\bok(?:ay)?|press \d|(?:if|once|when|until|unless|soon as) (?:you(?:'d| would)? (?:like|want|wish|prefer|say)|i hear)|up to you)\b|\byour (?:call|choice|decision)\W*$/;
const ASKS_TO_REPEAT =
  /(?:^|\bplease |\byou (?:please )?)(?:rephrase|repeat|say that again|try again|come again)|\b(?:do|did) you mean\?|^\W*(?:sorry|pardon|what|huh|hm+)\W*$/;
const ONCE_GIVEN =
  /\b(?:once|until|when) (?:i|we) have\b|\b(?:i|we)(?:'ll| will)? (?:just |also |still )?need your\b(?! (?:approval|confirmation|permission|consent))/;
const ASKS_IF_HELPED = /\b(?:(?:was|is) (?:that|this) helpful|(?:does|did) (?:that|this) (?:help|answer))\b/;

function findYesCue(sentence: string): RegExp | undefined {
  if (OPEN_QUESTION.test(sentence)) return undefined;
  if (AWAITS_YES.test(sentence)) return AWAITS_YES;
  return IF_YOU_AGREE.test(sentence) && OWN_ACT.test(sentence) ? IF_YOU_AGREE : undefined;
}

function mayAwaitYes(sentence: string): boolean {
  if (/^you can\b/.test(sentence) && !OWN_ACT.test(sentence) && !/\b(?:confirm|yes)\b/.test(sentence)) return false;
  return isQuestion(sentence) || [AWAITS_YES, IF_YOU_AGREE, HINTS_AT_YES].some((words) => words.test(sentence));
}

/** The answer with "shall I go ahead?" in place of its "just say the word". Undefined if it has no such words. */
export function asQuestion(sentences: readonly string[]): string | undefined {
  const at = sentences.findLastIndex(findYesCue);
  const cue = at >= 0 && findYesCue(sentences[at] ?? '');
  if (!cue) return undefined;
  const rest = sentences.map((text, index) => (index === at ? text.replace(cue, '') : text));
  return [...rest.filter((text) => /\p{L}/u.test(text) && !OPEN_QUESTION.test(text)), 'shall i go ahead?'].join('\n');
}

/** What an answer may be waiting for. In another language, any question may want a yes. */
export function mayAwait(answer: string): 'yes' | 'value' | undefined {
  const sentences = readSentences(listAsQuestions(answer.slice(-MAX_READ)))
    .map(({ text }) => text)
    .filter((text) => ![OPEN_QUESTION, ASKS_TO_REPEAT, ASKS_IF_HELPED].some((words) => words.test(text)));
  const asksForValue = (text: string): boolean =>
    ONCE_GIVEN.test(text) || ((isQuestion(text) || REQUEST.test(text)) && wantsValue(text));
  if (sentences.some(asksForValue)) return 'value';
  return sentences.some(mayAwaitYes) ? 'yes' : undefined;
}

/** Whether "ok" could be taken for a yes: the answer asks or offers something other than "anything else?". */
export function invitesConsent(answer: string): boolean {
  return readSentences(answer.slice(-MAX_READ)).some(({ text }) =>
    OPEN_QUESTION.test(text) ? SUGGESTS.test(text) : mayAwaitYes(text) || REQUEST.test(text) || RECOMMENDS.test(text),
  );
}

/** Whether an answer is nothing but English questions with no figure in them, or a read-back, so that it has done nothing. */
export function onlyAsks(answer: string): boolean {
  if (answer.length > MAX_READ) return false;
  const sentences = readSentences(answer).map(({ text }) => text);
  const isAsking = (text: string): boolean =>
    READS_BACK.test(text) ||
    (text.endsWith('?') && STARTS_QUESTION.test(text) && !OPEN_QUESTION.test(text) && !/\d/.test(text));
  const isCourtesy = (text: string): boolean => /^(?:sure|ok|okay|of course|certainly|thanks|thank you)\W*$/.test(text);
  return sentences.some(isAsking) && sentences.every((text) => isAsking(text) || isCourtesy(text));
}

/** Whether an English answer ends by asking for a detail or a yes, so that the agent is waiting for the user. */
export function endsAsking(answer: string): boolean {
  if (answer.length > MAX_READ) return false;
  const last = readSentences(answer).at(-1)?.text ?? '';
  return !OPEN_QUESTION.test(last) && (wantsValue(last) || STARTS_QUESTION.test(last) || CHECKS_DETAILS.test(last));
}
