import type { Call } from '../calls.ts';
import { type Field, fieldsOf } from '../fields.ts';
import { nameWords } from '../names.ts';
import { fold, numberOf } from '../scalar.ts';
import { mentions } from './mention.ts';
import { isMoney, quantitiesIn } from './quantities.ts';

const AMOUNT_NAMES = ['amount', 'price', 'total', 'fare', 'cost', 'sum'];
const CODE = /(?<![\w-])[a-z]+-?\d[\w-]*/g;

/** The arguments of a call for which a proposal named something else: another amount, or another id of the same shape. */
export function otherTerms({ args }: Call, proposal: string): Field[] {
  const text = fold(proposal);
  const namesMoney = quantitiesIn(text).some((said) => said.kind === 'number' && isMoney(said.unit));
  const shapes = (text.match(CODE) ?? []).map(shapeOf);
  return fieldsOf(args).filter(({ name, value }) => {
    const isAmount = namesMoney && numberOf(value) !== undefined && AMOUNT_NAMES.includes(nameWords(name).at(-1) ?? '');
    return (isAmount || shapes.includes(shapeOf(fold(String(value))))) && !mentions(proposal, value);
  });
}

/** The ids among a call's arguments. */
export function codesOf({ args }: Call): string[] {
  return fieldsOf(args).flatMap(({ value }) => fold(String(value)).match(CODE) ?? []);
}

function shapeOf(code: string): string {
  return code.replace(/[a-z]/g, 'a').replace(/\d/g, '0');
}
