import { jsonIn } from '../../util/exact-json.ts';
import { isObject } from '../../util/json.ts';
import { decodedFromPython } from '../../util/python-text.ts';
import { asFields, asList, type Fields } from '../../wire/fields.ts';

const ANSWER_KEYS = ['text', 'reply', 'answer', 'tool_calls', 'toolCalls', 'buttons', 'cards', 'silent'];
/** Escapes and quotes are matched only to tell a word inside a string from a value. */
const QUOTE_OR_NON_FINITE = /\\.|"|NaN|-?Infinity/g;
const MAX_INDENTED_LINES = 10_000;

export function isAnswer(line: Fields): boolean {
  return ANSWER_KEYS.some((key) => key in line);
}

/** Python's `json.dumps` writes NaN, as for an empty cell of a data frame. That is read as null. */
export function objectIn(text: string): Fields | undefined {
  if (!/^\s*\{/.test(text)) return undefined;
  const value = jsonIn(text.trim()) ?? jsonIn(withoutNonFinite(text.trim()));
  return isObject(value) ? value : undefined;
}

function withoutNonFinite(text: string): string {
  let isInString = false;
  return text.replace(QUOTE_OR_NON_FINITE, (token) => {
    if (token === '"') isInString = !isInString;
    return isInString || /^["\\]/.test(token) ? token : 'null';
  });
}

/** Is given each line of the log, and finds an answer there that is not one line of JSON. */
export function watchForMisprints(): (text: string) => { answer: Fields; cause: string } | undefined {
  let indented: string[] = [];
  return (text) => {
    const line = text.trimEnd();
    if (line === '{' || indented.length > MAX_INDENTED_LINES) indented = [];
    if (line === '{' || indented.length > 0) indented.push(line);
    const [answer, cause] =
      line === '}'
        ? [objectIn(indented.splice(0).join('')), 'over several lines. Leave out the indentation']
        : [/^\{'/.test(line) && decodedFromPython(line), "in Python's notation. Pass it through json.dumps"];
    return isObject(answer) && isAnswer(answer) ? { answer, cause } : undefined;
  };
}

/** The key of calls that would go unseen, so that a forbidden one would pass. */
export function findMisplacedCalls(line: Fields): string | undefined {
  if (line.tool_calls ?? line.toolCalls) return undefined;
  const isCall = (item: unknown): boolean => {
    const { name, tool, args, arguments: given, input, ...rest } = asFields(item);
    return (
      typeof (name ?? tool) === 'string' && isObject(args ?? given ?? input) && ('result' in rest || 'output' in rest)
    );
  };
  return Object.keys(line).find((key) => asList(line[key]).some(isCall));
}
