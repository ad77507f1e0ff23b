import type { Path } from '../config/place.ts';
import type { ScenarioProblem } from '../scenario/problems.ts';
import { messageOf } from '../util/errors.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { suggest } from '../util/suggest.ts';
import { isCondition, OPERATORS } from './match.ts';
import { isOrdered } from './scalar.ts';
import { compileRegex } from './text/pattern.ts';

const OPERATOR_NAMES = Object.keys(OPERATORS);

/** What is wrong with the operators in the values that a call or the state must contain. */
export function fieldProblems(fields: JsonObject, path: Path): ScenarioProblem[] {
  return Object.entries(fields).flatMap(([key, value]) => valueProblems(value, [...path, key]));
}

function valueProblems(value: Json, path: Path): ScenarioProblem[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => valueProblems(item, [...path, index]));
  if (!isObject(value)) return [];
  if (isCondition(value)) {
    return Object.entries(value).flatMap(([name, operand]) => operandProblems(name, operand, [...path, name]));
  }
  // These cannot be mistaken for a field's name, so a misspelling of one, or an unknown key beside one, is a mistake.
  const distinct = ['at_most', 'at_least', 'one_of', 'in_order', 'any_order'];
  const keys = Object.keys(value);
  const isMeantAsCondition = keys.some((key) => distinct.some((name) => lettersOf(name) === lettersOf(key)));
  if (!isMeantAsCondition) return fieldProblems(value, path);
  return keys
    .filter((key) => !OPERATOR_NAMES.includes(key))
    .map((key) => ({ path: [...path, key], message: `Unknown operator. ${suggest(key, OPERATOR_NAMES)}` }));
}

function operandProblems(operator: string, operand: Json, path: Path): ScenarioProblem[] {
  if (operator === 'at_most' || operator === 'at_least') {
    return isOrdered(operand) ? [] : [{ path, message: 'Give a number, a date like 2026-05-06 or a time like 09:30.' }];
  }
  if (operator === 'one_of' && !(Array.isArray(operand) && operand.length > 0)) {
    return [{ path, message: 'Give a list of the values that are allowed.' }];
  }
  if ((operator === 'in_order' || operator === 'any_order') && !Array.isArray(operand)) {
    return [{ path, message: 'Give a list.' }];
  }
  if (operator !== 'matches') return valueProblems(operand, path);
  const message = typeof operand === 'string' ? regexProblem(operand) : 'Give a regular expression, as text.';
  return message ? [{ path, message }] : [];
}

export function regexProblem(source: string): string | undefined {
  try {
    compileRegex(source);
    return undefined;
  } catch (error) {
    return `${messageOf(error)}.`;
  }
}

function lettersOf(key: string): string {
  return key.toLowerCase().replace(/[^a-z]/g, '');
}
