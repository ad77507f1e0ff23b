import { parse } from 'lossless-json';
import { InputError } from '../util/errors.ts';
import { jsonIn, parseExactly } from '../util/exact-json.ts';
import { MAX_DEPTH } from '../util/json.ts';
import { TOO_DEEP } from './place.ts';
import { lineAt, plainForm } from './text.ts';

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;
const END_OF_KEY = /[^\\]"\s*:/g;

/** `JSON.parse` that loses no digit of a long integer and no repeated key. `firstLine` is where the text starts. */
export function parseJson(text: string, file: string, firstLine: number = 1): unknown {
  const refuse = (offset: number, message: string): never => {
    throw new InputError({ file, line: firstLine + lineAt(text, offset) - 1, message });
  };
  const value = jsonIn(text);
  const keys = countKeys(value, 0);
  if (keys === Number.POSITIVE_INFINITY) refuse(0, TOO_DEEP);
  // The library is several times slower than `JSON.parse`, so it only locates a syntax error or a repeated key.
  if (value === undefined || keys !== (text.match(END_OF_KEY)?.length ?? 0)) {
    try {
      parse(text, null, {
        onDuplicateKey: ({ key, position }) => refuse(position, `"${key}" is set twice. Keep one of them.`),
      });
    } catch (error) {
      if (error instanceof RangeError) refuse(0, TOO_DEEP);
      if (!(error instanceof SyntaxError)) throw error;
      const [reason = '', position] = error.message.replaceAll('\n', '\\n').split(' at position ');
      refuse(
        Math.min(Number(position), text.trimEnd().length),
        `This is not valid JSON: ${reason}. Check the commas, quotes and brackets.`,
      );
    }
  }
  if (value !== undefined && !/\\[ru]/.test(text) && text === text.normalize()) return value;
  return parseExactly(text.replace(STRING, (quoted) => JSON.stringify(plainForm(JSON.parse(quoted)))));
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
