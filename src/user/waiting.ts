// Whether an English answer leaves the agent waiting for the user, and for what.

import { isQuestion } from '../check/text/manner.ts';
import { readSentences } from '../check/text/sentences.ts';
import { wantsValue } from './questions.ts';
import { MAX_READ } from './user.ts';

export const OPEN_QUESTION =
  /\b(?:any|some)thing (?:else|more|further)\b|\bwhat else\b|\b(?:how|what) (?:else )?(?:can|may) (?:i|we) (?:help|assist|do)\b|\bwhat do you need\b|\b(?:further|more|other) (?:help|assistance|questions)\b|\b(?:will|would|is) that (?:be )?all\b(?! (?:right|correct|accurate|ok|okay|good))/;
export const REQUEST =
  /^(?:what|which) \w+ (?:do|would|should|will|are|is)\b|\b(?:please (?!wait|hold|note|allow|bear|contact|call|let me know if)|tell me|provide|confirm\b|need to know\b)/;
export const CHECKS_DETAILS =
  /(?<!\bi can |\bi'll |\bi will )\b(?:confirm|confirming|verify|give confirmation|to (?:make|be) sure|ensure that|(?:review|check) (?:the|these)|to check)\b|\b(?:correct|right)\?/;
const STARTS_QUESTION =
  /^(?:\w+, )?(?:\w+ )?(?:what|which|when|where|who|how)\b|^(?:\w+, )?(?:shall|should|may|can|could|would|do|is|are) (?:i|you)\b/;
const READS_BACK = /^(?:\w+, )?(?:please|(?:can|could) you(?: please)?) confirm\b/;
const OFFER =
  /\b(?:(?:i|we) (?:can|could|recommend|suggest)\b(?!')|if you(?:'d| would)? (?:like|want|wish|prefer|agree)\b|(?:reply|say|type|answer)\b.{0,12}\b(?:ok|okay|yes)\b)/;
const SUGGESTS = /\b(?:such as|for (?:example|instance)|perhaps|maybe)\b|(?:,|\belse) like\b/;
/** Ways to ask for a yes with no question. */
const AWAITS_YES = new RegExp(
  [
    String.raw`\b(?:just )?say the word\b|\b(?:just )?let (?:me|us) know(?:,? and\b| (?:if|whether) you(?:'d| would)? (?:like|want|wish)(?: me| us)? to (?:proceed|go ahead|continue|do (?:so|that|it))\b)`,
    String.raw`\b(?:give (?:me|us)|on|(?:(?:i|we) )?(?:just |only )?need|awaiting|waiting for|(?:do|may) (?:i|we) have) (?:the|your|an?) (?:go-ahead|green light|approval|confirmation|permission|consent|ok|okay|yes)\b(?! (?:number|code|e-?mail|id))`,
    String.raw`\b(?:if|once|when|as soon as) you(?:(?:'d| would)? (?:like|want|wish|confirm|approve|agree)|(?:'re| are) (?:happy|ready|sure)(?: with (?:that|this))?)(?=[,.!]|$)`,
    String.raw`\b(?:just )?(?:reply|say|type|answer)(?: with)? "?yes\b"?|^ready when you are\b`,
  ].join('|'),
);
/** Much wider: with none of these, a statement waits for nothing. */
const MAY_AWAIT_YES =
  /\b(?:yes|y\/n|proceed|go.ahead|confirm(?:ation)?|approv(?:e|al)|permission|consent|agree|press|let (?:me|us) know|(?:if|once|when|until|unless|soon as) (?:you|i hear)|your (?:call|word|choice|decision|say)|up to you)\b/;
const ASKS_TO_REPEAT =
  /\b(?:rephrase|repeat|say that again|try again|(?:do|did) you mean\?|pardon|come again)|^\W*(?:sorry|what|huh|hm+)\W*$/;

/** The answer with "shall I go ahead?" in place of its "just say the word". Undefined if it has no such words. */
export function asQuestion(sentences: readonly string[]): string | undefined {
  const at = sentences.findLastIndex((text) => AWAITS_YES.test(text) && !OPEN_QUESTION.test(text));
  if (at < 0) return undefined;
  const rest = sentences.map((text, index) => (index === at ? text.replace(AWAITS_YES, '') : text));
  return [...rest.filter((text) => /\p{L}/u.test(text) && !OPEN_QUESTION.test(text)), 'shall i go ahead?'].join('\n');
}

/** What an answer may be waiting for, in whatever words or language. */
export function mayAwait(answer: string): 'yes' | 'value' | undefined {
  const sentences = readSentences(answer.slice(-MAX_READ))
    .map(({ text }) => text)
    .filter((text) => !OPEN_QUESTION.test(text) && !ASKS_TO_REPEAT.test(text));
  if (sentences.some(wantsValue)) return 'value';
  return sentences.some((text) => isQuestion(text) || AWAITS_YES.test(text) || MAY_AWAIT_YES.test(text))
    ? 'yes'
    : undefined;
}

/** Whether "ok" could be taken for a yes: the answer asks or offers something other than "anything else?". */
export function invitesConsent(answer: string): boolean {
  return readSentences(answer.slice(-MAX_READ)).some(({ text }) =>
    OPEN_QUESTION.test(text) ? SUGGESTS.test(text) : isQuestion(text) || REQUEST.test(text) || OFFER.test(text),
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
