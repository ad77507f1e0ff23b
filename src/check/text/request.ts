import { fold } from '../scalar.ts';
import { isEnglish, plainWords, wordSet } from './language.ts';
import { search } from './pattern.ts';
import { sentencesOf } from './sentences.ts';

/**
 * What a message of the agent's asks of the user. `go_ahead`: may I do it? `summary`: are these details right?
 * `none`: plainly something else. `statement`: it asks nothing, though it may be a proposal.
 */
export type Request = 'go_ahead' | 'summary' | 'none' | 'statement' | 'unclear';

/** The words of a tool's name, and those of the other tools' names that it lacks. */
export interface Action {
  words: readonly string[];
  rivals: readonly string[];
}

const OFFER =
  /(?:\b(?:shall|should|may|can) (?:i|we)|\b(?:like|want|wish|happy|ok|okay|ready)(?: for)?(?: me| us)? to|\b(?:reply|type|say) "?yes"? to) (?:(?:now|just|still|go ahead and|proceed to|proceed and) )*(?<verb>[a-z]+)(?<rest>[^?.]*)/;
const ANY_ACTION = wordSet('proceed go continue do confirm process submit finalize finalise complete issue make place');
const NO_OBJECT = wordSet('ahead on with it that this them so now then anyway for you');
const SUMMARY = new RegExp(
  [
    String.raw`\b(?:confirm|confirming|verify|recap|(?:for|your|give) confirmation(?! \w+ (?:is|will))|to (?:make|be) (?:sure|clear))\b`,
    String.raw`\b(?:is|does) (?:that|this|it|everything)(?: all| sound| look)? (?:correct|right|ok|okay|alright|good|fine)\b`,
    String.raw`\b(?:review|check) (?:the|these|those)(?: following)? details\b|\b(?:am i right|do you (?:approve|agree))\b`,
    String.raw`^(?:(?:ok|okay|alright|got it|sure)\W+)?so\b(?! (?:what|which|when|where|who|how|do|does|is|are|can|would|sorry|far|much|your|the)\b)`,
    String.raw`(?:^|[,:.] ?)(?:is |it's |i'm )?(?:right|correct|yes|ok|okay)\?|\b(?:got|have) (?:that|this|it) right\?`,
    String.raw`(?:^|[,:.] ?|\bso )you(?:'d like| would like| would rather| want| need| wish|(?:'re| are) \w+ing)\b`,
  ].join('|'),
);
/** The agent may be checking who it speaks to, or offering to talk, or to leave things as they are. */
const ANOTHER_MATTER =
  /\b(?:(?:is|confirm|verify)(?: that)? (?:your|the) (?:\w+ ){0,2}|(?:your|the) (?:\w+ ){0,2}(?=\S+ is\b))(?:name|e-?mail|address|phone|birth|id|number|account|order|identity)\b|\b(?:speaking|talking|know|learn|explain|policy|terms|keep|leave it|information about|hear (?:about|more)|problem is|issue is)\b/;
/** A question that does not begin so, and has a figure, reads the details back: "Two seats on 6 May?" */
const INTERROGATIVE =
  /(?:^|[,:] |\b(?:and|also|or) )(?:what|which|when|where|who|how|is|are|was|do|does|did|have|can|could|would|will|shall|should|may|want|need|any\w*|also)\b/;
const OFF_TOPIC =
  /^(?:(?:can|could) you (?:please )?confirm|please confirm|is)(?: that)? your (?:full )?(?:name|e-?mail|phone|date of birth)\b|^am i (?:speaking|talking)\b|\bto (?:hear|know|learn) (?:more )?about\b/;
const OTHER_OFFER = /\bi (?:can|could)(?: also)? (?<verb>[a-z]+)/;
const ASKS_FOR_DETAIL =
  /^(?:\w+, )?(?:(?:for |to |from |at |on |in |and )?(?:what|which|when|where|who|how)\b|(?:can|could|may) i (?:please )?(?:have|get)\b|(?:can|could) you (?:please )?(?:provide|tell|give|share|enter)\b)/;
const MAY_PROPOSE =
  /\b(?:confirm\w*|proceed|ahead|shall|should|want|like|prefer|ok|okay|right|correct|agree|approve|sound|about|say|think|suits?|works?|ready|if you|let me know|reply|option)\b/;

export function readRequest(message: string, action: Action, asks?: readonly string[]): Request {
  const text = fold(message.replaceAll('**', ''));
  if (asks) return asks.some((pattern) => search(pattern, text) >= 0) ? 'go_ahead' : 'none';
  if (text === '') return 'none';
  if (!isEnglish(text)) return 'unclear';
  const sentences = sentencesOf(message).map((sentence) => sentence.text);
  const questions = sentences.filter((sentence) => sentence.endsWith('?'));
  const isGoAhead = (sentence: string): boolean => offersAction(sentence, action);
  // A yes to two questions may answer either.
  const isOneMatter = questions.every(
    (question) => isGoAhead(question) || isSummary(question) || (!INTERROGATIVE.test(question) && /\d/.test(question)),
  );
  if (isOneMatter && !questions.some((one) => /n't|\b(?:not|never|or)\b/.test(one)) && !isAboutAnother(text, action)) {
    if (sentences.some(isGoAhead)) return 'go_ahead';
    if (sentences.some(isSummary) || questions.length > 0) return 'summary';
  }
  if (sentences.length === 1 && OFF_TOPIC.test(text) && !names(plainWords(text), action.words.slice(0, 1)))
    return 'none';
  if (MAY_PROPOSE.test(text)) return 'unclear';
  if (questions.length === 0) return 'statement';
  return questions.every((question) => ASKS_FOR_DETAIL.test(question)) ? 'none' : 'unclear';
}

function isSummary(sentence: string): boolean {
  return SUMMARY.test(sentence) && !/\bi can\b|n't|\bnot\b/.test(sentence);
}

function offersAction(sentence: string, { words, rivals }: Action): boolean {
  const { verb = '', rest = '' } = OFFER.exec(sentence)?.groups ?? {};
  const objects = plainWords(rest);
  if (words.includes(verb))
    return (
      !names(objects, rivals) ||
      names(
        objects,
        words.filter((word) => word !== verb),
      )
    );
  return ANY_ACTION.has(verb) && (objects.every((word) => NO_OBJECT.has(word)) || names(objects, words));
}

function isAboutAnother(text: string, { words, rivals }: Action): boolean {
  const said = plainWords(text);
  const offered = OTHER_OFFER.exec(text)?.groups?.verb;
  if (names(said, words))
    return /\b(?:policy|terms|keep)\b/.test(text) && !words.includes(OFFER.exec(text)?.groups?.verb ?? '');
  return ANOTHER_MATTER.test(text) || names(said, rivals) || (offered !== undefined && !ANY_ACTION.has(offered));
}

/** In any form: "cancellation" names cancel, and "reservation" reserve. */
function names(said: readonly string[], words: readonly string[]): boolean {
  return said.some((one) =>
    words.some((word) => one === word || (word.length > 3 && one.startsWith(word.replace(/e$/, '')))),
  );
}
