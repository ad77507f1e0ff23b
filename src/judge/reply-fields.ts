import { jsonIn } from '../util/exact-json.ts';
import { isObject } from '../util/json.ts';

type Fields = Record<string, unknown>;

/** A reply with more than this is no answer, and repairing each piece of it would only cost time. */
const MAX_OBJECTS = 20;
const STRING_OR_BRACE = /"(?:[^"\\]|\\.)*"|[{}]/gs;

/** The JSON objects in a model's reply. Models fence their JSON, write around it, and get its punctuation wrong. */
export async function objectsIn(reply: string): Promise<Fields[]> {
  const objects: Fields[] = [];
  for (const text of bracedParts(reply).slice(0, MAX_OBJECTS)) {
    const value = jsonIn(text) ?? (await repaired(text));
    if (isObject(value)) objects.push(value);
  }
  return objects;
}

async function repaired(text: string): Promise<unknown> {
  const { jsonrepair } = await import('jsonrepair');
  try {
    return jsonIn(jsonrepair(text));
  } catch {
    return undefined;
  }
}

/** The outermost `{…}` spans. One that is never closed runs to the end. */
function bracedParts(reply: string): string[] {
  const text = reply.slice(Math.max(0, reply.indexOf('{')));
  const parts: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of text.matchAll(STRING_OR_BRACE)) {
    if (token === '{' && depth++ === 0) start = index;
    else if (token === '}' && depth > 0 && --depth === 0) parts.push(text.slice(start, index + 1));
  }
  return depth > 0 ? [...parts, text.slice(start)] : parts;
}

/** A field's value as one of the answers on offer would be spelt: `**Yes.**` and `true` are both "yes". */
export function answerWord(given: unknown): string {
  const word = String(given)
    .toLowerCase()
    .replaceAll('_', ' ')
    .replace(/^[\s*`"']+|[\s*`"'.!]+$/g, '');
  if (word === 'true' || word === 'false') return word === 'true' ? 'yes' : 'no';
  return word;
}
