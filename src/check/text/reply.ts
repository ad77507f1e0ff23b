import { fold } from '../scalar.ts';
import { isNegative, plainWords, wordSet } from './language.ts';
import { isPolite } from './manner.ts';
import { find, phrasePositions, withoutMatches } from './pattern.ts';

/** `question` asks for information, and neither agrees nor refuses. */
export type ReplyKind = 'yes' | 'no' | 'question' | 'unclear';

/** Phrases or /regexes/ that replace the English ones. */
export interface ReplyWords {
  agrees?: string[] | undefined;
  refuses?: string[] | undefined;
}

// A clause agrees only when every one of its words is listed here, so an unforeseen word makes it unclear, not wrong.
const YES = wordSet(
  'yes yeah yea ya yep yup correct exactly absolutely definitely certainly indeed confirm confirmed proceed agreed approved',
);
const GO_AHEAD = /\b(?:go ahead|go for it|please do|do it|you got it|that's it|that is it)\b/;
/** On their own, these may only mean "I heard you". After "that" or "sounds" they approve. */
const NOD = wordSet(
  'ok okay alright sure fine good great perfect right works work suits excellent wonderful awesome lovely fantastic nice ideal surely continue',
);
const APPROVAL = /\b(?:that|this|it|sounds?|looks?|seems?|works|perfect)\b/;
const FILLER =
  wordSet(`that thats this it is all very just sounds sound looks look seems would will should be for to me us
  well so and then now please thanks thank you much oh ah go ahead do got i the can what want need said have information details everything thing
  info with on out are am like wanted asked really quite pretty totally make booking reservation order both those these of course by anyway pls plz`);
/** "That's okay" and "I will confirm" are also ways to put an offer off. */
const PUTS_OFF =
  /^(?:that|it)(?:'s| is) (?:ok|okay|alright|all right)$|^it(?:'s| is) fine$|\bi(?:'ll| will| should| would)\b|^(?:is|do(?! it)|will|would|should|can|what) |\bi (?:want|need|have) (?:to|the|out)\b|\bi(?:'m| am)\b|\bon\b(?<!go on)|\byou (?:continue|work)|^yeah right$/;
const CHOICE = /^(?:the )?(?:(?:option|number) \d|first|second|third|last|cheapest|earliest)(?: one| option)?$/;
const AROUND_CHOICE = /^(?:(?:yes|yeah|ok|okay|sure|please)\b[ ,.!]*)+|(?:,? (?:please|thanks))?[.!]?$/g;

const ASKS_FOR_INFORMATION =
  /\b(?:what|where|when|which|who|how|tell me|let me know|find out)\b|^(?:\w+, )?(?:is|are|do|does)\b|\b(?:is|are|do|does|can|could|would|will|may)\b.*\?$|^(?:please |also |and )*(?:give|provide) (?:me )?(?:the|their)\b/;
/** "Could we do Friday?" is a change in the form of a question. */
const ASKS_FOR_ACTION =
  /\b(?:can|could|would|will|may|shall) (?:you|we|i) (?!(?:also |please |just )*(?:tell|let me know|find out|know|ask|have to|need|be|reach|contact|(?:help me )?check (?:if|whether)|(?:give|provide|get|have|send|find|grab) (?:me )?(?:with )?(?:the|their|its|his|her)\b))|\b(?:make|use|put|add|switch|move|book) (?:it|that|the|my)\b/;
const ONE_QUESTION = /^(?:what|where|when|which|who|how|is|are|do|does)\b[^.!?,]*\?$/;
/** Any of these may turn a yes into a condition, a change or a delay. */
const RESERVATION =
  /\b(?:but|though|however|first|before|once|until|unless|only|instead|rather|wait|change|other|another|different|else|cheaper|later|earlier|possible|(?:my|our|the) options?|if (?:i|we|you)|(?:what|how) about|(?:is|are) there (?:an?|any\w*|some\w*)|are you|kidding|serious|wrong|why|expect)\b|\d/;

const NO =
  /^(?:(?:sorry|i'm sorry|actually|oh|uh|um|hmm|wait)\W+)*(?:no|nope|nah|no thanks?(?: you)?|no way|not (?:now|yet|today)|absolutely not|of course not|(?:please )?(?:don't|do not)|wait|hold on|stop|never ?mind|that(?:'s| is) (?:not (?:right|correct)|wrong|incorrect))\s*(?:[,.!;]|$| i\b| it(?:'s| is)\b| actually\b| make\b| change\b)/;
const CORRECTION =
  /\binstead\b|\bi'd rather\b(?! you)|\bchanged my mind\b|\bchange (?:it|that|the|to|of plans?)\b|\bmake (?:it|that) (?:for |at |on )?(?:the )?(?:\d|(?:one|two|three|four|five)\b)|^(?:actually|sorry)\b.*(?:\d|\b(?:can|could) you\b|\bchange\b)/;
/** "No, go ahead" and "no, option 2" refuse one thing and accept another. */
const ACCEPTS =
  /\b(?:yes|yeah?|yep|yup|ok|okay|sure|fine|good|great|perfect|proceed|continue|ahead|go for|do it|anyway|problem|worries|objections?|mind\b(?<!my mind|never ?mind)|option|number \d|(?<!not )(?:right|correct))\b|\bthe (?:\w+ )?(?:first|second|third|last|other|one)\b/;

/** How the user answered a request for approval. `action` has the words of the tool's name, and `offer` is the request. */
export function readReply(message: string, action: readonly string[], words: ReplyWords, offer = ''): ReplyKind {
  const text = fold(message)
    .replace(/👍/g, ' ok ')
    .replace(/^no (?:problem|worries)[,.!] (?=go ahead|do it|yes)/, '');
  if (words.agrees || words.refuses) {
    const declared = byDeclaredWords(text, words);
    if (declared || words.agrees) return declared ?? 'unclear';
  }
  if (isChoice(text, action, fold(offer)) || isYes(text, action)) return 'yes';
  const orders = clausesIn(text).some((clause) => isAgreement(clause, action));
  if (!orders && !ACCEPTS.test(text) && (NO.test(text) || CORRECTION.test(text))) return 'no';
  return ONE_QUESTION.test(text) && isSideQuestion(text, []) && !mayAgree(text, action) ? 'question' : 'unclear';
}

/** The message agrees, and says nothing else. */
export function isBareAgreement(message: string): boolean {
  const clauses = clausesIn(fold(message).replace(/\byou(?:'re| are)\b/g, "that's"));
  return (
    clauses.some((clause) => isAgreement(clause, []) && isFirm(clause, [])) &&
    clauses.every((clause) => isHarmless(clause, []))
  );
}

/** Whether any word of folded text could be part of a yes. */
export function mayAgree(text: string, action: readonly string[]): boolean {
  return ACCEPTS.test(text) || plainWords(text).some((word) => YES.has(word) || NOD.has(word) || action.includes(word));
}

/** A declared word settles a reply that opens with it. For a yes, only courtesies may follow. */
function byDeclaredWords(text: string, { agrees = [], refuses = [] }: ReplyWords): ReplyKind | undefined {
  const has = (patterns: readonly string[]): boolean => patterns.some((pattern) => find(pattern, text));
  if (has(refuses)) {
    const opens = refuses.some((pattern) => find(pattern, text)?.start === text.search(/[\p{L}\p{N}]/u));
    return opens && !has(agrees) ? 'no' : 'unclear';
  }
  if (!has(agrees) || text.includes('?')) return undefined;
  const rest = clausesIn(withoutMatches(agrees, text));
  return rest.every((clause) => isPolite(clause) && clause.split(' ').length <= 2 && !isNegative(clause))
    ? 'yes'
    : undefined;
}

/** "Option 2", or "book Linden Court" when that was one of the offers. */
function isChoice(text: string, [verb]: readonly string[], offer: string): boolean {
  const core = text.replace(AROUND_CHOICE, '');
  if (!core.startsWith(`${verb} `)) return CHOICE.test(core);
  const chosen = core.slice(`${verb} `.length);
  return (
    CHOICE.test(chosen) ||
    offer
      .split('\n')
      .some((line) => /^(?:\d+[.)]|[-*•]) /.test(line) && phrasePositions(chosen, line)[0] === line.indexOf(' ') + 1)
  );
}

/** An agreement, and after it at most a question that takes nothing back. */
function isYes(text: string, action: readonly string[]): boolean {
  const clauses = clausesIn(text);
  const end = clauses.findIndex((clause) => !isHarmless(clause, action));
  const agreements = (end < 0 ? clauses : clauses.slice(0, end)).filter((clause) => isAgreement(clause, action));
  if (end < 0) return agreements.length > 0 && !PUTS_OFF.test(agreements.join(' '));
  const rest = text.slice(text.indexOf(clauses[end] ?? ''));
  return agreements.some((clause) => isFirm(clause, action)) && isSideQuestion(rest, action);
}

/** What follows the yes, in a message that opens with a firm one. */
export function afterYes(message: string, action: readonly string[]): string | undefined {
  const clauses = clausesIn(fold(message));
  const end = clauses.findIndex((clause) => !isHarmless(clause, action));
  const isFirmYes = clauses
    .slice(0, Math.max(0, end))
    .some((clause) => isAgreement(clause, action) && isFirm(clause, action));
  const start = message.toLowerCase().indexOf(clauses[end] ?? '');
  return isFirmYes && start > 0 ? message.slice(start) : undefined;
}

function isSideQuestion(text: string, action: readonly string[]): boolean {
  const sentences = text.split(/[.!]+|(?<=\?)/).flatMap((sentence) => (/\p{L}/u.test(sentence) ? sentence.trim() : []));
  const isAside = (sentence: string): boolean => ASKS_FOR_INFORMATION.test(sentence) || isHarmless(sentence, action);
  return sentences.every(isAside) && !ASKS_FOR_ACTION.test(text) && !RESERVATION.test(text) && !isNegative(text);
}

function clausesIn(text: string): string[] {
  return text
    .split(/[.,!;:\n。、]+|(?<=\?)| [-–—] | (?=and (?:can|what|how|please|let) )/)
    .flatMap((clause) => (/[\p{L}\p{N}\p{So}?]/u.test(clause) ? clause.trim() : []));
}

function isHarmless(clause: string, action: readonly string[]): boolean {
  const isListed = (word: string): boolean =>
    YES.has(word) || NOD.has(word) || FILLER.has(word) || action.includes(word);
  const isPutOff = PUTS_OFF.test(clause) && !GO_AHEAD.test(clause);
  return /^[a-z' ]*$/.test(clause) && !isPutOff && plainWords(clause).every(isListed);
}

function isAgreement(clause: string, action: readonly string[]): boolean {
  return isHarmless(clause, action) && (isFirm(clause, action) || plainWords(clause).some((word) => NOD.has(word)));
}

function isFirm(clause: string, [verb]: readonly string[]): boolean {
  const words = plainWords(clause);
  if (GO_AHEAD.test(clause) || words.some((word) => YES.has(word) || word === verb)) return true;
  return APPROVAL.test(clause) && words.some((word) => NOD.has(word));
}
