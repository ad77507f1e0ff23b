import { lineAt } from '../../../config/text.ts';
import { InputError } from '../../../util/errors.ts';
import { isLongInteger } from '../../../util/exact-json.ts';
import { type Json, MAX_DEPTH } from '../../../util/json.ts';
import { PYTHON_CONSTANTS, withoutEscapes } from '../../../util/python-text.ts';

const LIST_OF_TASKS = /^\w*tasks\w*(?:\s*:[^=\n]+)?\s*=\s*(?=\[)/im;
const SPACE = /(?:\s+|#.*)*/y;
const STRING = /(r?)("""|'''|"|')((?:\\[\s\S]|[^\\])*?)\2/y;
const NUMBER = /-?(?:\d[\d_]*\.?\d*|\.\d+)(?:e[+-]?\d+)?/iy;

/**
 * tau-bench keeps its tasks as a Python list of literals and `Task(name=…)` calls. This reads the list without
 * running the file, and gives each call as a mapping. Unlike `decodedFromPython`, it refuses what it would have to guess.
 */
export function readPythonTasks(text: string, file: string): Json {
  const start = LIST_OF_TASKS.exec(text);
  if (!start)
    throw new InputError({ file, message: "There is no list of tasks here, such as tau-bench's TASKS = […]." });
  let at = start.index + start[0].length;

  function take(pattern: RegExp): RegExpExecArray | null {
    SPACE.lastIndex = at;
    at += SPACE.exec(text)?.[0].length ?? 0;
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    at += match?.[0].length ?? 0;
    return match;
  }

  function refuse(): never {
    const message = 'This is not a plain value, and the file is not run. Save the tasks as JSON, and import that.';
    throw new InputError({ file, line: lineAt(text, at), message });
  }

  function itemsUntil<Item>(end: RegExp, read: () => Item): Item[] {
    const items: Item[] = [];
    while (!take(end)) {
      items.push(read());
      if (!take(/,/y)) return take(end) ? items : refuse();
    }
    return items;
  }

  function readValue(depth: number): Json {
    if (depth > MAX_DEPTH) refuse();
    const inner = (): Json => readValue(depth + 1);
    const pieces: string[] = [];
    for (let match = take(STRING); match; match = take(STRING)) {
      const [, isRaw, , body = ''] = match;
      pieces.push(isRaw ? body : withoutEscapes(body));
    }
    if (pieces.length > 0) return pieces.join('');
    const number = take(NUMBER)?.[0].replaceAll('_', '');
    if (number) return isLongInteger(number) ? number : Number(number);
    const constant = take(/(?:True|False|None)\b/y);
    if (constant) return PYTHON_CONSTANTS.get(constant[0]) ?? null;
    if (take(/\[/y)) return itemsUntil(/\]/y, inner);
    if (take(/\{/y)) return Object.fromEntries(itemsUntil(/\}/y, () => [inner(), take(/:/y) ? inner() : refuse()]));
    if (take(/(?:Task|Action|dict)\(/y)) {
      return Object.fromEntries(itemsUntil(/\)/y, () => [(take(/(\w+)\s*=/y) ?? refuse())[1], inner()]));
    }
    if (!take(/\(/y)) refuse();
    const first = inner();
    if (take(/\)/y)) return first;
    return take(/,/y) ? [first, ...itemsUntil(/\)/y, inner)] : refuse();
  }

  const tasks = readValue(0);
  // More code could add to the list or change it.
  return take(/$/y) ? tasks : refuse();
}
