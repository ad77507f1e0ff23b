import { fold } from '../check/scalar.ts';
import { ASKS_FOR_VALUE, ASKS_TO_CHOOSE, LIST_MARK } from './questions.ts';

const LIST_AFTER_COLON = new RegExp(
  String.raw`(?<=^|[.!?] )([^.!?\n]{1,200}:\**)[ \t]*\n+((?:[ \t]*${LIST_MARK.source}.+\n*)+)`,
  'gm',
);
const NEEDS_ITEMS = /\b(?:i|we)(?:'ll| will|'d)? (?:just |also |still |only )?(?:need|require)\b(?! (?:you )?to\b)/;
/** Under such a heading, the lines are to be approved or chosen from. */
const SHOWS_ITEMS = /\b(?:confirm\w*|correct|approv\w+|(?:would|'d) like|want)\b/;
/** A line with one of these reads a value back, or offers one. */
const GIVES_VALUE = /^[^(]*(?::\W*\w|\d)/;

/** Turns "Could you share:" and the list under it into one question for each line, unless another question follows. */
export function listAsQuestions(answer: string): string {
  if (!answer.includes('\n')) return answer;
  return answer.replace(LIST_AFTER_COLON, (whole: string, heading: string, list: string, at: number) => {
    const lead = fold(heading.replaceAll('*', ''));
    const isRequest = ASKS_FOR_VALUE.test(lead) || NEEDS_ITEMS.test(lead);
    if (!isRequest || SHOWS_ITEMS.test(lead)) return whole;
    const items = list
      .trim()
      .split(/\n+/)
      .map((line) => line.trim().replace(LIST_MARK, '').replaceAll('*', ''));
    const isChoice = ASKS_TO_CHOOSE.test(lead) && !items.every((item) => /^your /i.test(item));
    if (isChoice || answer.includes('?', at + whole.length) || items.some((item) => GIVES_VALUE.test(item)))
      return whole;
    const asQuestion = (item: string): string =>
      item.endsWith('?') ? item : `Please tell me ${item.replace(/\.$/, '')}?`;
    return `${items.map(asQuestion).join('\n')}\n`;
  });
}
