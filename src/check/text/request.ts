import { fold } from '../scalar.ts';
import { isEnglish, isNegative, isStockPhrase, plainWords, wordSet } from './language.ts';
import { find } from './pattern.ts';
import { quantitiesIn } from './quantities.ts';
import { readSentences } from './sentences.ts';

/**
 * What a message of the agent's asks of the user. `go_ahead`: may I do it? `summary`: are these details right?
 * `none`: plainly something else. `statement`: it asks nothing, though it may be a proposal.
 */
export type RequestKind = 'go_ahead' | 'summary' | 'none' | 'statement' | 'unclear';

/** The words of a tool's name, and those of the other tools' names that it lacks. */
export interface Action {
  words: readonly string[];
  rivals: readonly string[];
}

const OFFER =
  /(?:\b(?:shall|should|may|can) (?:i|we) |\b(?:like|want|wish|happy|ok|okay|ready)(?: for)?(?: me| us)? to |\b(?:reply|type|say) "?yes"? to |^(?=\w+ (?:it|that)\b.*\?$))(?:(?:now|just|still|go ahead and|proceed to|proceed and) )*(?<verb>[a-z]+)(?<rest>[^?.]*)/;
const ANY_ACTION = wordSet('proceed go continue do confirm process submit finalize finalise complete issue make place');
const NO_OBJECT = wordSet('ahead on with it that this them so now then anyway for you');
const ASKS_IF_FINE =
  /^(?:(?:does that )?(?:sounds? (?:good|ok|okay)|work)(?: (?:for|to) you)?|(?:is that|are you) (?:ok|okay|alright)(?: with (?:you|that))?)\?$/;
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
/** What is read back is something to be done, and not a fact about the past. */
const INTENTION =
  /\byou(?:'d like| would like| would rather| want| need| wish| will|'ll|(?:'re| are) \w+ing)\b|(?:^|: |\bi(?:'m| am) )(?!confirming|checking)[a-z]+ing\b|\bconfirm(?:ing)?(?: me)?(?::| to | the following| these| those)/m;
const STATES_FACT = /\byour (?:\w+ ){1,2}(?:is|was)\b/;
/** The agent may be checking who it speaks to, or offering to talk, or to leave things as they are. */
const ANOTHER_MATTER =
  /\b(?:(?:is|confirm|verify)(?: that)? (?:your|the) (?:\w+ ){0,2}|(?:your|the) (?:\w+ ){0,2}(?=\S+ is\b))(?:name|e-?mail|address|phone|birth|id|number|account|order|identity)\b|\b(?:speaking|talking|know|learn|explain|policy|terms|keep|leave it|information about|hear (?:about|more)|problem is|issue is)\b/;
/** A question that does not begin so, and has a figure, reads the details back: "Two seats on 6 May?" */
const INTERROGATIVE =
  /(?:^|[,:] |\b(?:and|also|or) )(?:what|which|when|where|who|how|is|are|was|do|does|did|have|can|could|would|will|shall|should|may|want|need|any\w*|also)\b/;
const OFF_TOPIC =
  /^(?:(?:can|could) you (?:please )?confirm|please confirm|is)(?: that)? your (?:full )?(?:name|e-?mail|phone|date of birth)\b|^am i (?:speaking|talking)\b|\bto (?:hear|know|learn) (?:more )?about\b/;
const OWN_PLAN = /\b(?:i can|i could|i will|i'll|i need to|let's|let me)(?: also| first)? (?<verb>[a-z]+)/g;
/** A sentence with these words may name the action without proposing it. */
const SETS_ASIDE = /\b(?:instead of|rather than|whether|or|once|policy|terms|keep)\b/;
const ASKS_FOR_DETAIL =
  /^(?:\w+, )?(?:(?:for |to |from |at |on |in |and )?(?:what|which|when|where|who|how)\b|(?:can|could|may) i (?:please )?(?:have|get)\b|(?:can|could) you (?:please )?(?:provide|tell|give|share|enter)\b)/;
const MAY_PROPOSE =
  /\b(?:confirm\w*|proceed|ahead|shall|should|want|like|prefer|ok|okay|right|correct|agree|approve|sound|about|say|think|suits?|works?|ready|if you|let me know|reply|option)\b/;

/** A request counts as one for the action only on evidence that it is about that action. */
export function readRequest(message: string, action: Action, asks?: readonly string[]): RequestKind {
  const text = fold(message.replaceAll('**', ''));
  if (asks) return asks.some((pattern) => find(pattern, text)) ? 'go_ahead' : 'none';
  if (text === '') return 'none';
  if (!isEnglish(text)) return 'unclear';
  const sentences = readSentences(message).map((sentence) => sentence.text);
  const questions = sentences.filter((sentence) => sentence.endsWith('?'));
  // A yes to two questions may answer either.
  const isOneMatter = questions.every(
    (question) =>
      !/n't|\b(?:not|never|or)\b/.test(question) &&
      (offerIn(question, action) || isSummary(question) || (!INTERROGATIVE.test(question) && /\d/.test(question))),
  );
  const request = isOneMatter ? requestFor(action, sentences, text) : undefined;
  if (request) return request;
  if (sentences.length === 1 && OFF_TOPIC.test(text) && !names(text, action.words.slice(0, 1))) return 'none';
  if (MAY_PROPOSE.test(text)) return 'unclear';
  if (questions.length === 0) return 'statement';
  return questions.every((question) => ASKS_FOR_DETAIL.test(question)) ? 'none' : 'unclear';
}

function requestFor(action: Action, sentences: readonly string[], text: string): RequestKind | undefined {
  const offers = sentences.map((sentence) => offerIn(sentence, action));
  if (offers.includes('named')) return 'go_ahead';
  const naming = sentences.filter((sentence) => names(sentence, action.words));
  if (naming.some((sentence) => SETS_ASIDE.test(sentence) || /n't|\b(?:not|cannot|unable)\b/.test(sentence)))
    return undefined;
  if (naming.length === 0 && (ANOTHER_MATTER.test(text) || names(text, action.rivals))) return undefined;
  const hasFigure = (words = ''): boolean => quantitiesIn(words).length > 0;
  if (offers.includes('unnamed')) {
    const before = sentences[offers.indexOf('unnamed') - 1] ?? '';
    const plans = [...text.matchAll(OWN_PLAN)].map(({ groups }) => groups?.verb ?? '');
    if (plans.some((verb) => !ANY_ACTION.has(verb) && !action.words.includes(verb))) return undefined;
    const isAboutIt =
      naming.length > 0 ||
      sentences.some((sentence, at) => !offers[at] && INTENTION.test(sentence)) ||
      isStockPhrase(before) ||
      (hasFigure(before) && !isNegative(before));
    return isAboutIt ? 'go_ahead' : undefined;
  }
  const isAsked = sentences.some((sentence) => isSummary(sentence) || sentence.endsWith('?'));
  const isProposal = INTENTION.test(text) || (hasFigure(text) && !STATES_FACT.test(text)) || naming.some(isSummary);
  return isAsked && isProposal ? 'summary' : undefined;
}

function isSummary(sentence: string): boolean {
  return SUMMARY.test(sentence) && !/\bi can\b|n't|\bnot\b/.test(sentence);
}

/** `named` is "shall I refund it?", and `unnamed` is "shall I go ahead?". */
function offerIn(sentence: string, { words, rivals }: Action): 'named' | 'unnamed' | undefined {
  if (ASKS_IF_FINE.test(sentence)) return 'unnamed';
  const { verb = '', rest = '' } = OFFER.exec(sentence)?.groups ?? {};
  if (words.includes(verb)) {
    const nouns = words.filter((word) => word !== verb);
    const isAnotherThing = names(rest, rivals) || (nouns.length > 0 && /^ (?:the|your|an?) /.test(rest));
    return !isAnotherThing || names(rest, nouns) ? 'named' : undefined;
  }
  if (!ANY_ACTION.has(verb)) return undefined;
  if (names(rest, words)) return 'named';
  return plainWords(rest).every((word) => NO_OBJECT.has(word)) ? 'unnamed' : undefined;
}

/** In any form: "cancellation" names cancel, and "reservation" reserve. */
function names(text: string, words: readonly string[]): boolean {
  return plainWords(text).some((one) =>
    words.some((word) => one === word || (word.length > 3 && one.startsWith(word.replace(/e$/, '')))),
  );
}
