import { decoded } from './exact-json.ts';
import type { Json } from './json.ts';

const PYTHON_DICT = /^\[?\{'/;
const TOKEN = /'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|\b(?:True|False|None)\b/gs;
const CONSTANTS: Record<string, string> = { True: 'true', False: 'false', None: 'null' };

/** Like `decoded`, and also reads `str()` of a dict, which Python's frameworks pass on in place of JSON. */
export function decodedFromPython(value: unknown): Json {
  if (typeof value !== 'string' || !PYTHON_DICT.test(value)) return decoded(value);
  const respell = (piece: string): string => ({ '"': '\\"', "\\'": "'", '\\x': '\\u00' })[piece] ?? piece;
  const json = value.replace(
    TOKEN,
    (token, single?: string, double?: string) =>
      CONSTANTS[token] ?? `"${(single ?? double ?? '').replace(/\\.|"/gs, respell)}"`,
  );
  const read = decoded(json);
  return typeof read === 'string' ? value : read;
}
