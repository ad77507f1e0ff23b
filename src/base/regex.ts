import { Fault } from './fault.ts';
import { shorten } from './text.ts';
import { runWithin } from './time-limit.ts';

const MAX_MILLISECONDS = 1000;
/** A search that cannot take more steps than this ends in a few milliseconds, and needs no timer. */
const MAX_UNTIMED_STEPS = 10_000_000;
const REPEATED_GROUP_OR_BACKREFERENCE = /\)[*+{]|\\[1-9k]/;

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

/** An upper bound on backtracking. It counts escaped operators too, which only makes it larger. */
function maxSteps(source: string, length: number): number {
  if (REPEATED_GROUP_OR_BACKREFERENCE.test(source)) return Infinity;
  let steps = source.length * (length + 1);
  for (const character of source) {
    if (character === '*' || character === '+' || character === '{') steps *= length + 1;
    else if (character === '?' || character === '|') steps *= 2;
  }
  return steps;
}
