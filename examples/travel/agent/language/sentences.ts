import { answerSideQuestion } from './side-questions.ts';

const RECOLLECTION =
  /\b(right|correct|didn't (i|we)|isn't it|wasn't it|yes)\?|\b(i|we|you) (said|agreed|told you)\b.*\?/i;

export interface Sentences {
  /** What the user asks for or tells us. Only these can change the trip. */
  statements: string[];
  /** What the user believes to be agreed, and may have wrong. */
  recollections: string[];
  answers: string[];
}

export function sortSentences(message: string): Sentences {
  const sorted: Sentences = { statements: [], recollections: [], answers: [] };
  for (const sentence of message.replaceAll('’', "'").split(/(?<=[.!?])\s+|\n+|,? (?:and|then) (?=book\b)/i)) {
    const answer = answerSideQuestion(sentence);
    if (answer) sorted.answers.push(answer);
    else (RECOLLECTION.test(sentence) ? sorted.recollections : sorted.statements).push(sentence);
  }
  return sorted;
}
