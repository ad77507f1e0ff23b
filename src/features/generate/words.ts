import { nameWords } from '../../check/names.ts';
import { wordSet } from '../../check/text/language.ts';

const FILLERS = wordSet(`a an the of to for in on at by with from is are be been was it its if when that this which
  their they you your we our ha have has will or and as any all each one do doe not no can cannot may must should only
  never t agent my`);
/** Policies and tools seldom agree on these. */
const SAME_AS: Record<string, string> = {
  chang: 'modify',
  updat: 'modify',
  edit: 'modify',
  modifi: 'modify',
  frozen: 'freez',
  held: 'hold',
  sent: 'send',
};
const MIN_ROOT_LENGTH = 4;

/** The sentence cannot be understood without the one before it. */
export const POINTS_BACK =
  /^(?:this|that|these|those|it|they|such|but|and|or|so|then|also)\b|\b(?:the same|otherwise|instead|however|likewise|exceptions?|exempt|overrid\w+|(?:this|that|the) (?:rule|limit|restriction))\b|\b(?:this|that|too)\W*$/i;

function stem(word: string): string {
  const root = word.length > 4 ? word.replace(/(?:l?ation|ing|ed|e)$/, '').replace(/(.)\1$/, '$1') : word;
  return Object.hasOwn(SAME_AS, root) ? (SAME_AS[root] as string) : root;
}

/** The words that carry meaning in a name or a sentence, in a form that ignores English endings. */
export function stemsOf(text: string): string[] {
  return nameWords(text)
    .filter((word) => !FILLERS.has(word))
    .map(stem);
}

/** As the stems of "extend" and "extension" have, or of "withdraw" and "withdrawn". */
export function haveSameRoot(a: string, b: string): boolean {
  const length = Math.max(MIN_ROOT_LENGTH, Math.min(a.length, b.length) - 1);
  return a === b || (Math.min(a.length, b.length) >= length && a.slice(0, length) === b.slice(0, length));
}

export function countShared(a: readonly string[], b: readonly string[]): number {
  return new Set(a.filter((word) => b.includes(word))).size;
}

/** `itemIds` and `item_id` give the same. */
export function nameKey(name: string): string {
  return nameWords(name).join(' ');
}

export function isIdName(name: string): boolean {
  return /(?:^| )(?:id|number|reference|ref|code|sku)$/.test(nameKey(name));
}

export function isMoneyName(name: string): boolean {
  return /\b(?:amount|price|total|cost|fee|fare|value|sum)\b/.test(nameKey(name));
}

/** Those with the highest score, unless that is 0. */
export function bestOf<Item>(items: readonly Item[], score: (item: Item) => number): Item[] {
  const scores = items.map(score);
  const highest = Math.max(0, ...scores);
  return items.filter((_, index) => highest > 0 && scores[index] === highest);
}
