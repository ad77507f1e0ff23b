import { escapeRegExp } from '../../util/text.ts';
import { nameWords } from '../names.ts';
import { fold } from '../scalar.ts';
import { wordSet } from './language.ts';

const START = wordSet('from source origin');
const END = wordSet('to destination target');

/** The two fields that name where something starts and where it ends, if a text has them the other way round. */
export function findReversed<Field extends { name: string; text: string }>(
  fields: readonly Field[],
  text: string,
): Field[] {
  const [start, end] = [START, END].map((words) =>
    fields.find(({ name }) => nameWords(name).some((word) => words.has(word))),
  );
  if (!start || !end) return [];
  const folded = fold(text);
  const goes = (...ends: Field[]): boolean => {
    const [from, to] = ends.map((field) => `(?:(?:my|your|the) )?${escapeRegExp(fold(field.text))}(?!\\w)`);
    const isLabelled =
      new RegExp(`\\bfrom\\W+${from}`).test(folded) && new RegExp(`(?<!back )\\bto\\W+${to}`).test(folded);
    return isLabelled || new RegExp(`\\b${from} to ${to}`).test(folded);
  };
  return goes(end, start) && !goes(start, end) ? [start, end] : [];
}
