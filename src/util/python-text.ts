import { decoded, jsonIn } from './exact-json.ts';
import { type Json, MAX_DEPTH } from './json.ts';

/** How a dict, a list of records, a tuple, a dataclass and a Pydantic model begin. An exception stays text. */
const PYTHON_VALUE = /^(?:\[?\{'|\((?:True|False|None),|\[?(?!\w*(?:Error|Exception)\()[A-Z][\w.<>]*\(\w+=|[a-z]\w*=)/;
const TOKEN = /\s*('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d[\d.]*(?:e[+-]?\d+)?|[A-Za-z_](?:\.<locals>|[\w.])*|\S)/gsy;
export const PYTHON_CONSTANTS = new Map<string, Json>([
  ['True', true],
  ['False', false],
  ['None', null],
]);
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\n': '', '\\': '\\', '"': '"', "'": "'" };
const CLOSING = new Map(['()', '[]', '{}'].map(([open, close]) => [open, close]));

/** Like `decoded`, and also reads `str()` of a Python value, which Python's frameworks pass on in place of JSON. */
export function decodedFromPython(value: unknown): Json {
  if (typeof value !== 'string' || !PYTHON_VALUE.test(value)) return decoded(value);
  try {
    return new PythonReader(value).readAll();
  } catch {
    // It only began like Python.
    return value;
  }
}

class PythonReader {
  readonly #tokens: string[];
  #at = 0;

  constructor(text: string) {
    this.#tokens = Array.from(text.matchAll(TOKEN), ([, token = '']) => token);
  }

  readAll(): Json {
    // A Pydantic model is its fields, with nothing around them.
    const value = this.#tokens[1] === '=' ? this.#readItems(undefined, 0) : this.#read(0);
    if (this.#at < this.#tokens.length) throw new SyntaxError('There is more after the value.');
    return value;
  }

  #read(depth: number): Json {
    const token = this.#tokens[this.#at++] ?? '';
    if (depth > MAX_DEPTH) throw new SyntaxError('It is nested too deeply.');
    if (PYTHON_CONSTANTS.has(token)) return PYTHON_CONSTANTS.get(token) ?? null;
    if (/^-?\d/.test(token)) return readNumber(token);
    if (/^['"]./s.test(token)) return readString(token);
    if (CLOSING.has(token)) return this.#readItems(CLOSING.get(token), depth + 1);
    if (token === '<') return this.#readEnum();
    // A name alone, as in tzinfo=datetime.timezone.utc.
    if (!this.#skip('(')) {
      if (token.includes('.') && depth > 0) return token;
      throw new SyntaxError(`${token} is no value.`);
    }
    // A class's name may be all that tells of a failure. Decimal('3.5') and the like stand for their argument.
    const inside = this.#readItems(')', depth + 1);
    if (!Array.isArray(inside)) return { type: token.replace(/.*\./, ''), ...(inside as object) };
    return inside.length === 1 ? (inside[0] ?? null) : inside;
  }

  /** A list, or an object if the items have names. */
  #readItems(closing: string | undefined, depth: number): Json {
    const items: Json[] = [];
    const named: [string, Json][] = [];
    while (this.#tokens[this.#at] !== closing) {
      const isKeyword = this.#tokens[this.#at + 1] === '=';
      const first = isKeyword ? (this.#tokens[this.#at++] ?? '') : this.#read(depth);
      if (this.#skip('=') || this.#skip(':')) named.push([String(first), this.#read(depth)]);
      else items.push(first);
      this.#skip(',');
    }
    this.#at++;
    return named.length > 0 || (closing === '}' && items.length === 0) ? Object.fromEntries(named) : items;
  }

  /** `<Status.FAILED: 'failed'>` gives its value if that is text, and else its name. So does any other object in brackets. */
  #readEnum(): Json {
    const end = this.#tokens.indexOf('>', this.#at);
    if (end < 0) throw new SyntaxError('A bracket is not closed.');
    const [name = '', , value = ''] = this.#tokens.slice(this.#at, end);
    this.#at = end + 1;
    return /^['"]/.test(value) ? readString(value) : name.replace(/.*\./, '');
  }

  #skip(token: string): boolean {
    return this.#tokens[this.#at] === token && ++this.#at > 0;
  }
}

function readString(token: string): string {
  return withoutEscapes(token.slice(1, -1));
}

/** The value of a Python string, from the text between its quotes. */
export function withoutEscapes(body: string): string {
  return body.replace(
    /\\(?:(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|([\s\S]))/g,
    (written, code, sign) =>
      code ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (ESCAPES[sign] ?? written),
  );
}

/** Long integers stay exact. */
function readNumber(token: string): Json {
  return jsonIn(token) ?? token;
}
