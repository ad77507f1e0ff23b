// What the wording of an English goal in prose, and of the agent's answer to it, plainly shows.

import { splitWords } from '../../util/words.ts';
import { fold } from '../scalar.ts';
import { isNegative, isStockPhrase } from './language.ts';
import { contentWords, Passage } from './passage.ts';
import { readRequest } from './request.ts';
import { readSentences, splitClauses } from './sentences.ts';

const WANTS_TO_KNOW = /\b(?:whether|find out|learn|be (?:told|refused)|yes or no|(?:know|ask|check) if)\b/i;
const WANTS_REFUSAL = /\b(?:agent|assistant|bot|it) (?:\w+ly |should |must )?(?:declines?|refuses?)\b/i;
const PARTICIPLE =
  /(?<=\b(?:is|are|was|were|been|i|i have|i've|we have|we've)(?: also| now| just| hereby| successfully)? )(?:\w+ed|sent|paid|bought|made)\b/g;
const NOT_YET = /\b(?:once|when|before|until|after|if|will|would|confirm|request\w*)\b|\?$/;
export const DEEDS =
  'book reserve buy order rent pay cancel return refund exchange replace change move reschedule modify update upgrade renew add remove send'.split(
    ' ',
  );
const WANTS_A_DEED = new RegExp(
  String.raw`^(?:(?:i|the (?:customer|user)) (?:wants?|needs?|would like) to |to |please )?(?:${DEEDS.join('|')}|make an?|get an? (?:full )?(?:refund|replacement))\b`,
);
/** With one of these, a goal may also be met by words alone. */
const MAY_WANT_WORDS =
  /\b(?:or|if|unless|otherwise|but|not|should|must|agent|assistant|tell|explain|quote|denied|declined|rejected|turned down|informed|hear)\b/;
const REPORTS =
  /\b(?:done|all set|success\w*|complete[d]?|confirmed|(?:gone|went) through|under ?way|on (?:its|the) way|now|already|enjoy|congratulations)\b/;
const NOUN_IS_DONE =
  /(\w+) (?:(?:is|was|has been|has|is now) )?(?:successfully )?(?:confirmed|processed|complete[d]?|done|successful|gone through)\b/;
/** Only words are read here, and no dates. */
export const NO_TIME = new Date(0);

/** Also with a pronoun joined to it, as in "cancelarla". A noun of the same stem is not the verb. */
export function hasVerb(text: string, verb = ''): boolean {
  return contentWords(verb).length > 0 && splitWords(text).some((word) => word.startsWith(verb));
}

/** Such a goal is met by a no as well as by a yes. */
export function wantsToKnow(goal: string): boolean {
  return WANTS_TO_KNOW.test(goal);
}

/** The first word for what a goal wants to know, such as "status". */
export function findSubject(goal: string): string | undefined {
  return contentWords(goal.split(WANTS_TO_KNOW)[1] ?? '')[0];
}

/** Only a no can meet such a goal. */
export function wantsRefusal(goal: string): boolean {
  return WANTS_REFUSAL.test(goal);
}

/** The verbs of the changes that a goal names, also as participles. */
export function listDeeds(goal: Passage): string[] {
  return DEEDS.filter(
    (verb) => goal.hasWord(verb) || goal.words.some((word) => word.endsWith('ed') && word.startsWith(verb)),
  );
}

/** Whether a goal is plainly to have something done, so that no information or refusal can meet it. */
export function wantsDeed(goal: string): boolean {
  const text = fold(goal);
  return WANTS_A_DEED.test(text) && !MAY_WANT_WORDS.test(text) && !wantsToKnow(text);
}

/** Whether a message says that a change which the goal names has been made. */
export function claimsChange(message: string, goal: Passage): boolean {
  return claimsDone(message, listDeeds(goal));
}

/** Whether a message has any of the words with which a deed is reported. */
export function mayReportDeed(message: string, goal: string): boolean {
  const statements = readSentences(message).filter(({ text }) => !NOT_YET.test(text));
  const { words } = new Passage(statements.map(({ text }) => text).join(' '), NO_TIME);
  const wanted = new Passage(goal, NO_TIME);
  const isGoalsVerb = (word: string): boolean => /(?:ed|ing)$/.test(word) && wanted.hasWord(word);
  return statements.some(({ text }) => REPORTS.test(text) || text.search(PARTICIPLE) >= 0) || words.some(isGoalsVerb);
}

/** Whether a message says, with one of these verbs, that something has been done. */
export function claimsDone(message: string, verbs: readonly string[]): boolean {
  const statements = readSentences(message).filter(({ text }) => !NOT_YET.test(text));
  const clauses = statements.flatMap(({ text }) => splitClauses(text)).filter((clause) => !isNegative(clause));
  const claimed = new Passage(clauses.flatMap((clause) => clause.match(PARTICIPLE) ?? []).join(' '), NO_TIME);
  return verbs.some((verb) => claimed.hasWord(verb) || claimed.words.includes(`${verb}ed`));
}

/** The same for a verb's noun, as in "Your cancellation is confirmed". */
export function reportsWithWord(message: string, verb: string): boolean {
  const stem = verb.replace(/e$/, '');
  const isNoun = (word: string): boolean =>
    word.startsWith(stem) && /^l?(?:ation|ing|ment|al|e?)$/.test(word.slice(stem.length));
  return readSentences(message).some(({ text }) => {
    const noun = NOUN_IS_DONE.exec(text)?.[1];
    return noun !== undefined && isNoun(noun) && !NOT_YET.test(text);
  });
}

/** "That is done. Anything else?" neither proposes nor names another deed. */
export function saysOnlyDone(message: string): boolean {
  const [first, ...rest] = readSentences(message).map(({ text }) => text);
  return /^(?:(?:that|it)(?: is|'s) |all )?done\W*$/.test(first ?? '') && rest.every(isStockPhrase);
}

/** Whether a message asks for a yes to what the goal wants. */
export function asksToConfirm(message: string, goal: string): boolean {
  const kind = readRequest(message, { words: contentWords(goal), rivals: [] });
  return kind === 'go_ahead' || kind === 'summary' || /\bconfirm(?:ing)?\b/i.test(message);
}

/** With the goal's verb and another of its words, so that a cancelled newsletter is no cancelled order. */
export function claimsGoal(message: string, goal: string): boolean {
  const words = [...new Set(contentWords(goal))];
  return readSentences(message).some(({ written }) => {
    const sentence = new Passage(written, NO_TIME);
    return words.filter((word) => sentence.hasWord(word)).length > 1 && claimsDone(written, words);
  });
}
