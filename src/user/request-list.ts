import { fold } from '../check/scalar.ts';
import { wantsValue } from './questions.ts';

const LIST_AFTER_COLON = /(?<=^|[.!?] )([^.!?\n]{1,200}:\**)[ \t]*\n+((?:[ \t]*(?:\d\d?[.)]|[-*•]) .+\n*)+)/gm;
const NEEDS_ITEMS = /\b(?:i|we)(?:'ll| will|'d)? (?:just |also |still |only )?(?:need|require)\b(?! (?:you )?to\b)/;
/** A line with one of these reads a value back, or offers one. */
const GIVES_VALUE = /^[^(]*(?::\W*\w|\d)/;
const TO_CHOOSE_FROM = /\b(?:which|options?|one of|prefer\w*|choose)\b/;

/** Turns "Could you share:" and the list under it into one question for each line. */
export function listAsQuestions(answer: string): string {
  if (!answer.includes(':')) return answer;
  return answer.replace(LIST_AFTER_COLON, (whole: string, heading: string, list: string) => {
    const lead = fold(heading.replaceAll('*', ''));
    const items = list
      .trim()
      .split(/\n+/)
      .map((line) => line.replace(/^\s*\S+ /, '').replaceAll('*', ''));
    const isRequest = (wantsValue(lead) || NEEDS_ITEMS.test(lead)) && !TO_CHOOSE_FROM.test(lead);
    if (!isRequest || items.some((item) => GIVES_VALUE.test(item))) return whole;
    return items
      .map((item) => (item.endsWith('?') ? `${item}\n` : `Please tell me ${item.replace(/\.$/, '')}?\n`))
      .join('');
  });
}
