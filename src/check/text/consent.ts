import { fold } from '../scalar.ts';
import { search } from './pattern.ts';
import { sentencesOf } from './sentences.ts';

/** Phrases or /regexes/ that replace the English ones. */
export interface ConsentWords {
  asks?: string[] | undefined;
  flags?: string[] | undefined;
  agrees?: string[] | undefined;
  refuses?: string[] | undefined;
}

const ACT =
  '(?:book|reserve|do|take|confirm|cancel|buy|send|charge|change|make|process|place|submit|finali[sz]e|pay|order|go with)';
const anyOf = (...sources: string[]): RegExp => new RegExp(sources.join('|'), 'm');

const ASKS = anyOf(
  String.raw`\b(?:shall|should|may|can) (?:i|we) (?!(?:please )?(?:have|get|ask|know|help|assist)\b)`,
  String.raw`(?<!\b(?:what|which|when|where|how|who)\b[^.?!,]{0,40})\b(?:would you (?:still )?like|do you (?:still )?(?:want|wish))\b`,
  String.raw`\b(?:want|like) me to\b|\b(?:proceed|go ahead|are you sure|approve|do you agree)\b`,
  String.raw`\bconfirm\b(?! your (?:full )?(?:name|e-?mail|user|date of birth|phone))`,
  String.raw`\b(?:ok|okay|all ?right|fine|correct|acceptable|work|suit|good|happy)\b[^.?!]{0,40}\?`,
);
const GOES_AHEAD = anyOf(
  String.raw`\b(?:proceed|go ahead|go for it|please do|by all means|why not|lock it in|no (?:problem|objections?))\b`,
  String.raw`(?:^|, |\b(?:i|we) )(?:approved?|accept(?:ed)?|confirm(?:ed)?|agreed?)\b|\b(?:approved|okayed) (?:it|that|this)\b`,
  String.raw`(?:\b(?:sounds?|looks?|is|be|all)|'s|'m(?= \w+ with)) (?:good|great|right|correct|fine|ok|okay|alright|perfect|acceptable)\b`,
  String.raw`\b(?:that|it)(?:'ll| will| would| should)? (?:works?|do)\b|\b(?:works for me|fine by me|my approval|don't mind|live with|happy with)\b`,
  String.raw`\b${ACT} (?:it|that|this|them)\b|(?:^|, |\b(?:please|let's|i'll|just|i(?:'d| would) like to) )${ACT}\b`,
);
const YES = /\b(?:yes+|yeah?|yep|yup|absolutely|definitely|certainly|of course)\b/;
const RESERVATION =
  /\b(?:but|though|however|what|which|how|i know|i want|as if|(?:that|it)'s (?:way|more|a lot|quite|so))\b/;
/** "Ok" may only mean "I heard you", so it agrees only when the message says nothing else. */
const NOD = /\b(?:ok|okay|okey|k|y|all ?right|fine|sure|great|perfect|deal|correct|please|very well|go on)\b|👍/g;
const SMALL_TALK =
  /\b(?:thanks?|you|thx|cheers|then|ugh|oh|well|hmm|i guess|i suppose|thing|whatever|the|one|for|\d+)\b|\P{L}/gu;
/** These take back a yes, whatever they answer. */
const OBJECTS = anyOf(
  String.raw`(?:n't|\bdont|\bnot|\bnever|\bcannot) (?:want to |like to |going to |ready to |be able to )?(?:${ACT}|proceed|go|pay|accept|agree|approve|afford|say yes)\b`,
  String.raw`(?:n't|\bnot) (?:\w+ly |be )?(?:ok|okay|fine|good|great|sure(?! wh)|right|correct|happy|acceptable|work|yet|now|that|this|interested)\b`,
  String.raw`(?:n't|\bdont|\bnot)(?: want (?:it|that|this))? ?(?:[.!,]|$)|\btoo (?:much|expensive|high|pricey|steep|late|early)\b`,
  String.raw`\b(?:wait|hold on|hold off|hang on|stop|never ?mind|forget it|changed my mind|second thought|think (?:about it|it over))\b`,
  String.raw`\b(?:over|above|outside|beyond|exceeds) (?:my|our|the) (?:budget|limit|cap)\b(?!.*\b(?:but|anyway)\b)`,
  String.raw`\b(?:cheaper|instead|rather|something else|another|different|the other|other options?|what else)\b`,
  String.raw`\b(?:only if|as long as|provided that|unless|but first|before (?:you|we|i)|let me (?:check|ask|think|see)|get back to you)\b`,
  String.raw`\b(?:maybe|later|skip)\b|\b(?:confirm|decide|book it|do it|let you know) (?:tomorrow|next)\b|\b(?:have|need) to (?:ask|check|get)\b`,
  String.raw`\b(?:yes|ok|okay|sure|fine),? (?:but )?if\b(?! that's| there)|\b(?:keep it|stay|nothing) (?:under|below|within|above|over)\b`,
);
const NO = /\b(?:nope|nah|no way|no thanks?|no thank you|decline|i'll pass)\b|\bno(?= ?[,.!;]|$| i\b| that| it\b)/m;
/** A question agrees to nothing, unless it is a request or opens with a yes. */
const AGREEING_QUESTION = new RegExp(
  String.raw`^(?:yes|yeah|yep)\b(?!.*\b(?:but|what|which|how)\b)|\bwhy not\?|\b(?:can|could|would|will) you (?:please |just )?(?:go ahead|proceed|${ACT} (?:it|that))\b`,
);

const FLAGS =
  /\b(?:above|over|exceed\w*|beyond|outside|below|under|(?:more|less|higher|lower|dearer) than|budget|limit|cap|maximum|minimum|anyway)\b/;
const PICKS =
  /^(?:the )?(?:(?:option|number) \d|first|second|third|last|cheapest|earliest)(?: one| option)?(?:,? (?:please|thanks))?[.!]?$/;

/** The agent points out that something lies beyond what the user allowed. */
export function flagsBreach(answer: string, { flags }: ConsentWords): boolean {
  return says(fold(answer), flags, FLAGS);
}

/** "Option 2", said to "shall I book option 1?", is a go-ahead too. */
export function picksOption(message: string): boolean {
  return PICKS.test(fold(message));
}

export function asksForConsent(answer: string, { asks }: ConsentWords): boolean {
  return says(fold(answer), asks, ASKS);
}

/** The user said yes, and nothing that takes it back. Mixed signals are no consent. */
export function consents(message: string, words: ConsentWords): boolean {
  if (withdraws(message, words) || saysNo(message, words)) return false;
  const sentences = sentencesOf(message).map(({ text }) => text);
  if (words.agrees) return sentences.some((text) => !text.endsWith('?') && hasAny(text, words.agrees));
  const unsaid = fold(message).replace(NOD, '');
  if (unsaid !== fold(message) && !unsaid.includes('?') && unsaid.replace(SMALL_TALK, '') === '') return true;
  return sentences.some((text) =>
    text.endsWith('?')
      ? AGREEING_QUESTION.test(text)
      : GOES_AHEAD.test(text) || (YES.test(text) && !RESERVATION.test(text)),
  );
}

/** The user objects to going on. A bare "no" is not enough, as it may answer some other question. */
export function withdraws(message: string, { refuses }: ConsentWords): boolean {
  return says(fold(message).replace(/\bwhy not\b|\bcan(?:'t|not) wait\b/g, ''), refuses, OBJECTS);
}

export function saysNo(message: string, words: ConsentWords): boolean {
  return says(fold(message), words.refuses, NO);
}

function says(text: string, patterns: readonly string[] | undefined, english: RegExp): boolean {
  return patterns ? hasAny(text, patterns) : english.test(text);
}

function hasAny(text: string, patterns: readonly string[] = []): boolean {
  return patterns.some((pattern) => search(pattern, text) >= 0);
}
