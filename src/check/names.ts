import { distance } from 'fastest-levenshtein';

/** Among shorter names, one letter makes another word: `fare` and `date`, `set_a` and `get_a`. */
const MIN_MISSPELT_LENGTH = 5;

/** The words of a tool's or a field's name, in the singular: `newItemIds` gives new, item and id. */
export function nameWords(name: string): string[] {
  const words =
    name
      .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.map((word) => word.replace(/(?<=..[^s]|id)s$/, ''));
}

/** Whether a name fits a pattern in which `*` stands for anything. */
export function fitsName(pattern: string, name: string): boolean {
  if (!pattern.includes('*')) return pattern === name;
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop() ?? '';
  let end = first.length;
  for (const piece of rest) {
    const start = name.indexOf(piece, end);
    if (start < 0) return false;
    end = start + piece.length;
  }
  return name.startsWith(first) && name.endsWith(last) && end <= name.length - last.length;
}

export function fitsAny(patterns: readonly string[], name: string): boolean {
  return patterns.some((pattern) => fitsName(pattern, name));
}

/** The known name that an unknown one differs from only by case, separators, a plural or one typo. */
export function likelyMeant(name: string, known: readonly string[]): string | undefined {
  if (known.some((other) => fitsName(name, other))) return undefined;
  // MCP clients and some frameworks put a server's name in front.
  const respelt = (other: string): string[] => [other.replace(/^.*(?:__|[./:])/, ''), nameWords(other).join('_')];
  const prefixed = known.find((other) => respelt(other).some((spelling) => fitsName(name, spelling)));
  if (prefixed || name.includes('*')) return prefixed;
  const typed = nameWords(name).join('');
  return known.find((other) => {
    const real = nameWords(other).join('');
    if (typed === real) return true;
    // A first letter or a digit is seldom mistyped, and often tells two real names apart.
    const isComparable = typed[0] === real[0] && typed.replace(/\D/g, '') === real.replace(/\D/g, '');
    if (!isComparable || Math.max(typed.length, real.length) < MIN_MISSPELT_LENGTH) return false;
    const edits = distance(typed, real);
    return edits === 1 || (edits === 2 && [...typed].sort().join() === [...real].sort().join());
  });
}

const IRREGULAR = new Map(Object.entries({ send: 'sent', pay: 'paid', buy: 'bought', make: 'made' }));

/** A pattern for a verb's past participle, such as "booked" or "cancelled". */
export function participleOf(verb: string): string {
  return IRREGULAR.get(verb) ?? `${verb.replace(/[ey]$/, '')}\\w?ed`;
}
