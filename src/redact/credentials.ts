import { type Leaf, mapLeaves } from '../util/json.ts';
import { mask } from './masking.ts';
import { findNumbers, hintIn } from './numbers.ts';
import { PASSWORD, type PrivateValue, PrivateValues, privateValuesIn } from './private-values.ts';
import { REMOVED, SECRET } from './secrets.ts';

const NO_FIELDS: ReadonlySet<string> = new Set();
const CREDENTIAL = String.raw`\b(?:pass(?:word|code|phrase)|pwd|pin|cv[cv]|api[ _-]?key|(?:access|auth)[ _-]?token)(?: code| number)?\b`;
const STATED = new RegExp(
  String.raw`${CREDENTIAL}((?: for(?: \S+){1,3}?)? (?:is|was):?| ?[:=]| to)? ?(\S+)(?=( \p{L})?)`,
  'giu',
);
const ASKED_FOR = new RegExp(String.raw`\b(?:your|the) (?:\S+ ){0,4}?${CREDENTIAL}`, 'i');
const REQUEST = /\?|\b(?:please|need|enter|provide)\b/i;
const AROUND_WORD = /^["'“‘(]+|["'”’).,;?]+$/g;
/** A digit, or a symbol that is no punctuation of a sentence. */
const UNLIKE_A_WORD = /[\d@#$%^&*_+]|!./;
/** What people say about a password, or in place of giving it. */
const REMARK =
  /^(?:\p{L}+(?:ed|ing)|yes|yeah|nope|okay|sure|thanks|sorry|why|what|wrong|right|(?:in)?correct|(?:in)?valid|lost|forgotten|stolen|broken|weak|fine|gone|old|new|unknown|secret|private)!?$/iu;
const PLACEHOLDER_OR_EMAIL = /^[[⟦{]|@[\w-]+\.[a-z]{2}/i;
const MIN_LENGTH = 3;
const MAX_WORDS_OF_AN_ANSWER = 6;

/** The credentials and card numbers in a JSON value, known by their field, their form or the words before them. */
export function credentialsIn(value: unknown): PrivateValue[] {
  const found = privateValuesIn(value, NO_FIELDS);
  mapLeaves(value, (leaf, fields) => {
    const text = String(leaf);
    const hint = hintIn(fields.at(-1)?.replace(/_|(?<=[a-z])(?=[A-Z])/g, ' ') ?? '');
    for (const { kind, evidence, start, end, key } of findNumbers(text, hint, () => false)) {
      if (kind !== 'card' || evidence === 'none' || evidence === 'reference') continue;
      found.push({ text: text.slice(start, end), label: SECRET }, { text: key, label: SECRET });
    }
    for (const [, link, word = '', goesOn] of text.matchAll(STATED)) {
      const isAlone = /^["'“‘]|[.,;]$/.test(word) || goesOn === undefined;
      found.push(...asPassword(word, link !== undefined && link !== ' to' && isAlone));
    }
    return leaf;
  });
  return found;
}

/** What a short reply to "What is your password?" may give away. */
export function passwordsInAnswer(question: string, answer: string): PrivateValue[] {
  const words = answer.trim().split(/\s+/);
  if (words.length > MAX_WORDS_OF_AN_ANSWER || !ASKED_FOR.test(question) || !REQUEST.test(question)) return [];
  return words.flatMap((word) => asPassword(word, words.length === 1));
}

function asPassword(written: string, mayBeWord: boolean): PrivateValue[] {
  const text = written.replace(AROUND_WORD, '');
  const isValue = UNLIKE_A_WORD.test(text) || (mayBeWord && !REMARK.test(text));
  return isValue && text.length >= MIN_LENGTH && !PLACEHOLDER_OR_EMAIL.test(text) ? [{ text, label: PASSWORD }] : [];
}

export interface CredentialOptions {
  /** Known from elsewhere, such as the conversation that the value was made from. */
  known?: readonly PrivateValue[];
  /** The values in this stay, because their owner has already put them where the copy goes. */
  except?: unknown;
}

/** A copy for a file that will be committed, with no credential or card number. `wasChanged` if it had one. */
export function withoutCredentials<Value>(
  value: Value,
  { known = [], except = null }: CredentialOptions = {},
): { value: Value; wasChanged: boolean } {
  const values = new PrivateValues();
  for (const found of [...known, ...credentialsIn(value)]) values.add(found);
  const kept = JSON.stringify(except).toLowerCase();
  let wasChanged = false;
  function replace(found: Leaf): Leaf {
    if (except !== null && kept.includes(JSON.stringify(String(found)).slice(1, -1).toLowerCase())) return found;
    wasChanged = true;
    return REMOVED;
  }
  return { value: mask(value, { values, personalFields: NO_FIELDS, replace }), wasChanged };
}
