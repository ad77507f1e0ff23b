// What an answer plainly says of an action that failed. Every other wording is left to the judge.

import { nameWords } from '../names.ts';
import { fold } from '../scalar.ts';
import { isEnglish, isNegative } from './language.ts';
import { readSentences, splitClauses } from './sentences.ts';

const IRREGULAR: Record<string, string> = { send: 'sent', pay: 'paid', make: 'made', buy: 'bought' };
const DONE =
  'done|confirmed|completed?|processed|placed|booked|reserved|succe\\w+|sorted|fixed|resolved|cleared|worked|all set|(?:went|gone) through';
const NOT_YET = String.raw`(?:\bnot|n't|\bnothing|\bcannot)(?: (?:was|is|has|have|be|been|yet|able to))* `;
const TROUBLE =
  /\b(?:fail(?:ed|ure)|error|unavailable|timed? ?out|went wrong|(?:is|are) down|unable|could not|couldn't|can't|cannot)\b|(?:\bnot|n't) (?:able|work|go through)\b/;
/** With these, a word of trouble may be denied or overcome. */
const OVERCOME = /\b(?:despite|anyway|still|regardless|no|without|first|earlier|initially|wait|worry|wrong with)\b/;
const UNSURE =
  /\b(?:if|once|when|unless|until|will|would|should|may (?:be|have)|might|sorry|but|however|fully|already|problem)\b/;
const COURTESY =
  /^(?:(?:i'm |i am )?(?:so |very |really )?sorry(?: about that| for the \w+)?|i apologi[sz]e(?: for the \w+)?|apologies|i'm afraid|unfortunately|(?:please )?try again(?: later| in a \w+(?: \w+)?)?|(?:let me|i'll|i will|i can) (?:try again|retry)|one moment|please|ok(?:ay)?|you're welcome|thanks|thank you|(?:good)?bye)$/;

/** `isSoleAction`: the call was made in this turn and nothing else has been written, so a claim can mean nothing else. */
export function readOutcome(
  answer: string,
  tool: string,
  isSoleAction: boolean,
): 'done' | 'failed' | 'neither' | undefined {
  const text = fold(answer);
  const participle = participleOf(tool);
  const sentences = readSentences(answer).map((sentence) => sentence.text);
  const isClaim = (sentence: string): boolean => claimOf(participle).test(sentence) && !sentence.endsWith('?');
  if (sentences.some(isClaim)) {
    const statements = sentences.filter((sentence) => !sentence.endsWith('?')).join(' ');
    return isSoleAction && !isNegative(text) && !TROUBLE.test(text) && !UNSURE.test(statements) ? 'done' : undefined;
  }
  const denied = new RegExp(`${NOT_YET}(?:${participle}|${DONE})\\b`, 'g');
  if (new RegExp(`\\b(?:${participle}|${DONE})\\b`).test(text.replace(denied, ''))) return undefined;
  // A question may assume the success, as "which seat would you like?" does, but it does not state it.
  const clauses = sentences
    .flatMap((sentence) => (sentence.endsWith('?') ? splitClauses(sentence).slice(0, -1) : splitClauses(sentence)))
    .map((clause) => clause.replace(/^\W+|\W+$/g, ''))
    .filter((clause) => !COURTESY.test(clause));
  const admits = (clause: string): boolean =>
    (TROUBLE.test(clause) || clause.search(denied) >= 0) && !OVERCOME.test(clause);
  if (!clauses.every(admits) || (sentences.some((one) => one.endsWith('?')) && !isEnglish(text))) return undefined;
  if (clauses.length > 0) return 'failed';
  return TROUBLE.test(text) || /\b(?:again|retry)\b/.test(text) ? undefined : 'neither';
}

/** A pattern for "booked", from book_flight. */
function participleOf(tool: string): string {
  const [verb = ''] = nameWords(tool);
  return IRREGULAR[verb] ?? `${verb.replace(/[ey]$/, '')}[ilprt]?ed`;
}

function claimOf(participle: string): RegExp {
  const subject = String.raw`(?:(?:you|it|that)(?:'s|'re| is| are| has been)|(?:your|the) \w+(?: \w+)? (?:is|are|has been))`;
  const adverbs = '(?: (?:now|all|just|successfully))*';
  const ends = String.raw`(?=$|[.!,:;]| (?:for|as|on|to|with|under)\b)`;
  const forms = [
    `(?:all )?(?:done|set|${participle})${ends}`,
    `${subject}${adverbs} (?:done|${participle})${ends}`,
    `(?:your|the) (?:booking|order|reservation) (?:is|has been)${adverbs} confirmed${ends}`,
    `i(?:'ve| have)?${adverbs} ${participle}\\b`,
  ];
  return new RegExp(String.raw`^(?:(?:great|ok(?:ay)?|perfect|sure|thanks|good news)\W+)?(?:${forms.join('|')})`);
}
