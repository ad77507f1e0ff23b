import type { BaseIssue } from 'valibot';
import { isChoice, kindOf, kindTaken, literalsOf, optionsOf, type SchemaShape, unwrap } from './shape.ts';

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'keys with values',
  null: 'nothing',
};
const BOUNDS: Record<string, string> = {
  min_value: 'at least',
  max_value: 'at most',
  gt_value: 'above',
  lt_value: 'below',
};

/** What a schema takes, in plain words. */
export function expectation(shape: SchemaShape): string {
  const inner = unwrap(shape, undefined);
  if (isChoice(inner)) return [...new Set(optionsOf(inner).map(expectation))].join(' or ');
  const literals = literalsOf(inner);
  if (literals) return literals.map((literal) => JSON.stringify(literal)).join(' or ');
  return KINDS[kindTaken(inner) ?? ''] ?? 'a value';
}

export function mismatch(shape: SchemaShape, value: unknown): string {
  const expected = expectation(shape);
  if (value === null || value === undefined || value === '') return `This is empty. Give it ${expected}.`;
  const hint = kindOf(value) === 'object' && expected.includes('text') ? ' Text that holds ": " needs quotes.' : '';
  return `This must be ${expected}, not ${shown(value)}.${hint}`;
}

/** The message for a valibot issue whose schema brings none of its own. */
export function plainMessage(issue: BaseIssue<unknown>): string {
  const { type, requirement, input } = issue;
  const unit = typeof input === 'string' ? 'characters' : 'items';
  if (type in BOUNDS) return `This must be ${BOUNDS[type]} ${requirement}, not ${shown(input)}.`;
  switch (type) {
    case 'integer':
    case 'safe_integer':
      return `This must be a whole number, not ${shown(input)}.`;
    case 'non_empty':
    case 'min_length':
    case 'min_entries':
      return Number(requirement) > 1 ? `This needs at least ${requirement} ${unit}.` : 'This is empty. Fill it in.';
    case 'max_length':
      return `This can have at most ${requirement} ${unit}.`;
    case 'url':
      return `This must be a URL that starts with http:// or https://, not ${shown(input)}.`;
    default:
      return issue.message;
  }
}

function shown(value: unknown): string {
  if (typeof value === 'object' || typeof value === 'function') return KINDS[kindOf(value)] ?? 'a function';
  const text = typeof value === 'string' ? JSON.stringify(value) : String(value);
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}
