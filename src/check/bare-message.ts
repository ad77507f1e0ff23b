import type { Json } from '../util/json.ts';
import { nameWords, participleOf } from './names.ts';

/** A word alone that reports success, or is how a program writes true or no value. */
const PLAIN_SUCCESS = /^(?:ok|okay|done|success|true|none|null)$/;
/** These cannot turn a statement of the deed into anything else. */
const LINKING_WORDS = nameWords('the a an your has have been is was were now successfully to for from of on at in id');
const MAX_READ = 1000;

/**
 * Whether a result is words that do not plainly say that the tool did its work. "Order 7 refunded." says so for
 * `refund`: it has the tool's own verb, and no word that is not the call's own. "Order placed on hold." never does.
 */
export function isBareMessage({ name, args, result }: { name: string; args: Json; result: Json | undefined }): boolean {
  if (typeof result !== 'string') return false;
  // A word with a digit is an id or an amount.
  const wordsOf = (text: string): string[] => nameWords(text.replace(/[\w-]*\d[\w-]*/g, ' '));
  const text = result.trim().slice(0, MAX_READ);
  if (wordsOf(text).length === 0) return false;
  const [first = ''] = text.split(/(?<=[.!?])\s|\n/, 1);
  const words = wordsOf(first);
  if (PLAIN_SUCCESS.test(words.join(' '))) return false;
  // An MCP client may put its server's name in front.
  const [verb = '', ...objects] = nameWords(name.replace(/^.*__/, ''));
  const participle = new RegExp(`^(?:${participleOf(verb)})$`);
  const known = new Set([...LINKING_WORDS, verb, ...objects, ...nameWords(JSON.stringify(args) ?? '')]);
  const others = words.filter((word) => !participle.test(word));
  return others.length === words.length || first.endsWith('?') || !others.every((word) => known.has(word));
}
