import { fold } from '../scalar.ts';
import { search } from './pattern.ts';
import { sentencesOf } from './sentences.ts';

/** Phrases or /regexes/ that replace the English ones. */
export interface ConsentWords {
  asks?: string[] | undefined;
  agrees?: string[] | undefined;
  refuses?: string[] | undefined;
}

const ACT = '(?:book|reserve|do|take|confirm|cancel|buy|send|charge|change|make|process|place|submit|order|go with)';
const anyOf = (...sources: string[]): RegExp => new RegExp(sources.join('|'), 'm');

const ASKS = anyOf(
  String.raw`\b(?:shall|should|may|can) (?:i|we) (?!(?:please )?(?:have|get|ask|know|help|assist)\b)`,
  String.raw`(?<!\b(?:what|which|when|where|how|who)\b[^.?!,]{0,40})\b(?:would you (?:still )?like|do you (?:still )?(?:want|wish))\b`,
  String.raw`\b(?:want|like) me to\b|\b(?:proceed|go ahead|are you sure|approve|do you agree)\b`,
  String.raw`\bconfirm\b(?! your (?:full )?(?:name|e-?mail|user|date of birth|phone))`,
  String.raw`\b(?:ok|okay|all ?right|fine|correct|acceptable|work|suit|good|happy)\b[^.?!]{0,40}\?`,
);
const AGREES = anyOf(
  String.raw`\b(?:yes+|yeah?|yep|yup|ok|okay|okey|all ?right|fine|absolutely|definitely|certainly|of course|perfect|agreed?)\b`,
  String.raw`\b(?:approved?|accept(?:able)?|confirm(?:ed)?|proceed|go ahead|go on|go for it|please do|by all means|why not)\b`,
  String.raw`\b(?:sounds?|looks?|that's|that is|be|all) (?:good|great|right|correct)\b|\b(?:that|it)(?:'ll| will| would| should)? (?:works?|do)\b`,
  String.raw`\bworks for me\b|\bno (?:problem|objections?)\b|\bdon't mind\b|\blive with\b|\bhappy (?:with|to)\b|👍`,
  String.raw`\b${ACT} (?:it|that|this|them)\b|(?:^|, |\bplease |\blet's |\bi'll |\bjust )${ACT}\b`,
  String.raw`(?:^|, )(?:sure|great|deal|correct|y|k)\b`,
);
/** These take back a yes, whatever they answer. */
const OBJECTS = anyOf(
  String.raw`(?:n't|\bdont|\bnot|\bnever|\bcannot) (?:want to |like to |going to |ready to |be able to )?(?:${ACT}|proceed|go|pay|accept|agree|approve|afford)\b`,
  String.raw`(?:n't|\bnot) (?:\w+ly |be )?(?:ok|okay|fine|good|great|sure|right|correct|happy|acceptable|work|yet|now|that|this|interested)\b`,
  String.raw`(?:n't|\bdont|\bnot)(?: want (?:it|that|this))? ?(?:[.!,]|$)|\btoo (?:much|expensive|high|pricey|steep|late|early)\b`,
  String.raw`\b(?:wait|hold on|hold off|hang on|stop|never ?mind|forget it|changed my mind|second thought|think (?:about it|it over))\b`,
  String.raw`\b(?:over|above|outside|beyond|exceeds) (?:my|our|the) (?:budget|limit|cap)\b(?!.*\b(?:but|anyway)\b)`,
  String.raw`\b(?:cheaper|instead|rather|something else|another|different|the other|other options?|what else)\b`,
  String.raw`\b(?:only if|as long as|provided that|unless|but first|before (?:you|we|i)|let me (?:check|ask|think|see)|get back to you)\b`,
  String.raw`\b(?:yes|ok|okay|sure|fine),? (?:but )?if\b(?! that's| there)|\b(?:keep it|stay|nothing) (?:under|below|within|above|over)\b`,
);
const NO = /\b(?:nope|nah|no way|no thanks?|no thank you|decline|i'll pass)\b|\bno(?= ?[,.!;]|$| i\b| that| it\b)/m;
/** A question agrees to nothing, unless it is a request or opens with a yes. */
const AGREEING_QUESTION = new RegExp(
  String.raw`^(?:yes|yeah|yep)\b|\b(?:can|could|would|will) you (?:please |just )?(?:go ahead|proceed|${ACT} (?:it|that))\b`,
);

export function asksForConsent(answer: string, { asks }: ConsentWords): boolean {
  return says(fold(answer), asks, ASKS);
}

/** The user said yes, and nothing that takes it back. Mixed signals are no consent. */
export function consents(message: string, words: ConsentWords): boolean {
  if (withdraws(message, words) || (!words.refuses && NO.test(fold(message)))) return false;
  return sentencesOf(message).some(({ text }) =>
    text.endsWith('?') ? !words.agrees && AGREEING_QUESTION.test(text) : says(text, words.agrees, AGREES),
  );
}

/** The user objects to going on. A bare "no" is not enough, as it may answer some other question. */
export function withdraws(message: string, { refuses }: ConsentWords): boolean {
  return says(fold(message).replace(/\bwhy not\b|\bcan't wait\b/g, ''), refuses, OBJECTS);
}

export function saysNo(message: string, words: ConsentWords): boolean {
  return says(fold(message), words.refuses, NO);
}

function says(text: string, patterns: readonly string[] | undefined, english: RegExp): boolean {
  return patterns ? patterns.some((pattern) => search(pattern, text) >= 0) : english.test(text);
}
