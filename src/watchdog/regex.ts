import { shorten } from '../redact/cut.ts';
import { Fault } from '../util/fault.ts';
import { runWithin } from './time-limit.ts';

const MAX_MILLISECONDS = 1000;
/** A search that cannot take more steps than this ends in a few milliseconds, and needs no timer. */
const MAX_UNTIMED_STEPS = 10_000_000;
const REPEATED_GROUP_OR_BACKREFERENCE = /\)[*+{]|\\[1-9k]/;
/** An escape or the start of a group, which are passed over, or an operator. One inside a class only raises the bound. */
const TOKEN = /\\.|\(\?|[*+?|]|\{(\d+)(,)?(\d*)\}/gs;

/** A user's pattern did not finish on some text. That says nothing about the agent. */
export class SlowRegexError extends Fault {
  constructor(regex: RegExp, text: string) {
    super(
      'simulator_error',
      `The pattern /${shorten(regex.source, 200)}/ took too long on a text of ${text.length} characters. Rewrite it so that no text can be matched in many ways, as it can by (\\w+\\s?)+.`,
    );
  }
}

/**
 * Runs `search`, which applies a user's `regex` to `text` and changes nothing else, or throws `SlowRegexError`.
 * V8's fallback to a linear engine is no substitute: it skips patterns with the `i` flag or a lookaround, and it
 * would also hide the same fault in the agent's own code.
 */
export function runRegex<T>(regex: RegExp, text: string, search: () => T): T {
  if (maxSteps(regex.source, text.length) <= MAX_UNTIMED_STEPS) return search();
  const finished = runWithin(MAX_MILLISECONDS, regex.source, search);
  if (!finished) throw new SlowRegexError(regex, text);
  return finished.value;
}

/** An upper bound on backtracking. */
function maxSteps(source: string, length: number): number {
  if (REPEATED_GROUP_OR_BACKREFERENCE.test(source)) return Infinity;
  let [width, paths] = [source.length, 1];
  for (const [token, min, comma, max] of source.matchAll(TOKEN)) {
    if (token === '*' || token === '+' || (comma && !max)) paths *= length + 1;
    else if (token === '?' || token === '|') paths *= 2;
    else if (min) {
      width += Math.min(Number(max || min), length);
      paths *= Math.min(Number(max || min) - Number(min), length) + 1;
    }
  }
  return (length + 1) * width * paths;
}
