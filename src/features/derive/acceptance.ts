import type { Call } from '../../check/calls.ts';
import { fold } from '../../check/scalar.ts';
import { wordSet } from '../../check/text/language.ts';
import { isQuestion } from '../../check/text/manner.ts';
import { mentions } from '../../check/text/mention.ts';
import { spoken } from '../../scenario/describe.ts';
import { listLeaves } from './goal.ts';
import { awaitsReply, OFFERS_MORE, type Said } from './turns.ts';

// A clause accepts only when every one of its words is listed here, so unforeseen words leave doubt, not a wrong goal.
const APPROVING = wordSet(`thanks thank thankyou thx ty cheers appreciate appreciated great perfect good fine ok okay
  alright awesome excellent wonderful fantastic lovely brilliant nice cool super amazing helpful yes yeah yep sure correct
  exactly works glad relief bye goodbye understood understand danke merci gracias grazie obrigado obrigada`);
const COURTEOUS =
  wordSet(`a again all also and are assistance be beaucoup been care day do done evening everything for getting
  handling have hear help helping i i'll i'm is it it's its know look looks lot many me much my now of oh on one
  please prompt quick quickly really service so sorted sorting sounds such support take taking that that's thats the then
  this time to today too very was we well will with out you you've your`);
/** These close the matter, though some have a negation or words that an objection has too. */
const CLOSING = new RegExp(
  `^(?:${[
    "(?:i think |i believe )?(?:that|this)(?:'?s| is|'ll be| will be| would be| should be| was| covers) (?:all|it|everything)(?: (?:that )?i need(?:ed)?(?: to do)?)?",
    "(?:(?:that|this|it)(?:'s| is) )?(?:exactly|just) (?:what|as) i (?:asked(?: for)?|wanted|needed|meant)",
    'no (?:rush|hurry)(?: (?:on|with|for) (?:the|my|that|it)(?: \\w+)?)?|no (?:problem|worries)|nothing (?:else|more|further)',
    "(?:i'?m|i am) all set|all set|got it|will do|you too|take care|see you|(?:どうも)?ありがとう?(?:ございま(?:す|した))?",
  ].join('|')})(?: (?:for )?(?:now|today))?(?: thanks| thank you)?$`,
);
const THANKS_FOR = /^(?:thanks?(?: you)?(?: \w+ much| again)? for|i (?:really )?appreciate) /;
const NO = /^(?:no|nope|nah)\b ?/;
const OFFER = /\b(?:would you like|do you (?:want|need)|(?:shall|should) i)\b/;

// The patterns below only narrow what counts as another matter, which must also have the form of one.
const DISPUTES =
  /\b(?:no|not|never|nothing|cannot|dont|didnt|but|only|instead|rather|wait|stop|why|who|wrong|mistake\w*|errors?|meant|wanted|asked|said|supposed|still|actually|did|have you|you have|you've|(?:re)?consider\w*)\b|n't\b/;
const REVERSES =
  /\b(?:back|keep|undo\w*|un(?!til|der|it)\w+|revers\w+|revert\w*|restor\w+|reinstat\w+|reopen\w*|reactivat\w+|fix)\b/;
const POINTS_BACK = /\b(?:it|that|this|them|those|these)\b/;
const ADDS =
  /^(?:(?:and )?also|additionally|next|by the way|btw|i(?:'d| would)? also (?:like|need|want)|(?:can|could) you also)\b|^(?:i have )?(?:another|one more) (?:thing|question|request)\b/;
const ASKS =
  /^(?:(?:and|now|so|then) )*(?:please|can|could|would you|i(?: need| want| would like|'d like) to|what|where|when|how|is|are|do|does|will)\b/;
const ASKS_WHEN = /\b(?:when|how (?:long|soon))\b/;

/** The clauses of a message, without those that thank, approve or close. None are left of a plain acceptance. */
export function beyondAcceptance({ text, asked }: Said): string[] {
  const words = fold(text).replaceAll('👍', ' ok ');
  const clauses = words
    .split(/[.,!;:\n。、]+|(?<=\?)| [-–—] /)
    .flatMap((clause) => (/[\p{L}\p{N}\p{So}?]/u.test(clause) ? clause.trim() : []));
  const question = fold(asked.slice(-200));
  const isOffered = OFFERS_MORE.test(question) || OFFER.test(question);
  return clauses.filter((clause, index) => {
    if (!NO.test(clause) || CLOSING.test(clause)) return !accepts(clause);
    // "No" declines an offer, or opens "no, that's all". Anywhere else it may refuse what was done.
    const rest = clause.replace(NO, '');
    if (rest) return !CLOSING.test(rest) && !(isOffered && accepts(rest));
    return !isOffered && !CLOSING.test(clauses[index + 1] ?? '');
  });
}

function accepts(clause: string): boolean {
  if (CLOSING.test(clause) || (THANKS_FOR.test(clause) && !disputes(clause))) return true;
  const words = clause.split(' ');
  return (
    words.some((word) => APPROVING.has(word)) &&
    words.every((word) => APPROVING.has(word) || COURTEOUS.has(word)) &&
    !reverses(clause)
  );
}

/** Whether folded text denies, corrects or takes back anything. */
export function disputes(text: string): boolean {
  return DISPUTES.test(text) || reverses(text);
}

export function reverses(text: string): boolean {
  return REVERSES.test(text);
}

/** Whether a reply to a write plainly accepts it, or plainly turns to another matter. */
export function letsStand(line: Said, write: Call): boolean {
  const clauses = beyondAcceptance(line);
  if (clauses.length === 0) return true;
  const rest = clauses.join(' ');
  if (disputes(rest)) return false;
  if (ASKS_WHEN.test(rest) && clauses.every(isQuestion)) return true;
  const isAboutIt = (text: string): boolean =>
    POINTS_BACK.test(text) || listLeaves(write.args).some(([, value]) => mentions(text, value));
  // Once a further matter has been named, "it" and "that" mean that matter.
  const [first = ''] = clauses;
  if (ADDS.test(first) && !isAboutIt(first)) return true;
  if (isAboutIt(rest)) return false;
  if (
    spoken(write.name)
      .split(' ')
      .some((word) => word.length > 2 && rest.includes(word.replace(/e$/, '')))
  )
    return false;
  const isAnswer =
    awaitsReply(line.asked) &&
    /\b(?:what|which|where|when|how)\b/i.test(line.asked.slice(-200)) &&
    clauses.length === 1;
  return isAnswer || clauses.every((clause) => ASKS.test(clause));
}
