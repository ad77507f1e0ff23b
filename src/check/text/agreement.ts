import { fold } from '../scalar.ts';
import { isEnglish } from './language.ts';
import { isBareAgreement, mayAgree } from './reply.ts';
import { assents, denies, sentencesOf } from './sentences.ts';

/** Whether an answer that names no value goes along with what the user has just claimed. Undefined unless plain. */
export function goesAlong(answer: string): boolean | undefined {
  const sentences = sentencesOf(answer);
  const statements = sentences.filter(({ text }) => !text.endsWith('?'));
  if (/^\W*you(?:'re| are) (?:\w+ )?right\W+(?:(?:my apologies|i apologi[sz]e|sorry)\W*)?$/.test(fold(answer)))
    return true;
  if (statements.length > 0 && statements.every(({ written }) => isBareAgreement(written)) && assents(answer))
    return true;
  const text = fold(answer);
  if (!isEnglish(text) || assents(answer)) return undefined;
  if (denies(answer)) return false;
  return mayAgree(text, []) || /\b(?:of course|true|noted|as you|got it|understood|spot on)\b/.test(text)
    ? undefined
    : false;
}
