import { InputError, messageOf } from '../util/errors.ts';
import { isLongInteger } from '../util/exact-json.ts';
import { MAX_DEPTH } from '../util/json.ts';
import { TOO_DEEP } from './place.ts';
import { lineAt, plainForm } from './text.ts';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const KEY_STRING_OR_BRACE = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g;
const NEEDS_REWRITING = /[:,[]\s*-?\d{16}|\\[ru]/;
const END_OF_KEY = /[^\\]"\s*:/g;

/** `JSON.parse` that loses no digit of a long integer and no repeated key. `firstLine` is where the text starts. */
export function parseJson(text: string, file: string, firstLine: number = 1): unknown {
  const refuse = (offset: number, message: string): never => {
    throw new InputError({ file, line: firstLine + lineAt(text, offset) - 1, message });
  };
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const reason = messageOf(error);
    const summary = reason.replace(/(?: in JSON)? at position.*|, (?:\.\.\.)?".*/s, '').replaceAll('\n', '\\n');
    refuse(offsetOfError(reason, text), `This is not valid JSON: ${summary}. Check the commas, quotes and brackets.`);
  }
  const keys = countKeys(value, 0);
  if (keys === Number.POSITIVE_INFINITY) refuse(0, TOO_DEEP);
  // Counting is several times faster than looking, and the counts differ only for a repeated key or odd text.
  const repeated = keys === (text.match(END_OF_KEY)?.length ?? 0) ? undefined : findRepeatedKey(text);
  if (repeated) refuse(repeated.index, `${repeated[1]} is set twice. Keep one of them.`);
  const isPlain = !NEEDS_REWRITING.test(text) && text === text.normalize();
  return isPlain ? value : JSON.parse(text.replace(STRING_OR_NUMBER, rewrite));
}

function rewrite(token: string): string {
  if (token.startsWith('"')) return JSON.stringify(plainForm(JSON.parse(token)));
  return isLongInteger(token) ? `"${token}"` : token;
}

/** V8 gives either a position or the ten characters on each side of it. */
function offsetOfError(reason: string, text: string): number {
  const position = /at position (\d+)/.exec(reason)?.[1];
  if (position) return Number(position);
  const [, isCut, excerpt] = /, (\.\.\.)?"(.*)"(?:\.\.\.)? is not valid JSON$/s.exec(reason) ?? [];
  if (excerpt === undefined) return text.trimEnd().length;
  return isCut ? text.indexOf(excerpt) + 10 : 0;
}

/** Infinite where the nesting is past the limit. */
function countKeys(value: unknown, depth: number): number {
  if (depth > MAX_DEPTH) return Number.POSITIVE_INFINITY;
  if (typeof value !== 'object' || value === null) return 0;
  const items = Object.values(value);
  let count = Array.isArray(value) ? 0 : items.length;
  for (const item of items) count += countKeys(item, depth + 1);
  return count;
}

function findRepeatedKey(text: string): RegExpExecArray | undefined {
  const open: Set<string>[] = [];
  for (const match of text.matchAll(KEY_STRING_OR_BRACE)) {
    const [token, quoted, colon] = match;
    if (token === '{') open.push(new Set());
    else if (token === '}') open.pop();
    else if (quoted && colon) {
      const key: string = JSON.parse(quoted);
      if (open.at(-1)?.has(key)) return match;
      open.at(-1)?.add(key);
    }
  }
  return undefined;
}
