import { NOT_RUN, OUTCOME_UNKNOWN } from '../record/no-result.ts';
import { failureIn, isDenial, signOfFailure } from '../record/tool-failure.ts';
import { shorten } from '../redact/cut.ts';
import { decoded } from '../util/exact-json.ts';
import type { Fields } from '../wire/fields.ts';
import { DOUBT } from './call-doubts.ts';
import { toText } from './placeholders.ts';

const SAYS_NOT_DONE =
  /declin|reject|denied|refus|abort|skip|cancel|\bnot (?:been |be )?(?:\w+ed|made|done|sent|run|paid)\b|\b(?:did|will|wo) ?n[o']t\b|\bnothing\b|\bsaid no\b/gi;

/** Whether the result of a call that the user rejected says, in the tool's own words, that it did nothing. */
export function saysNotDone(given: unknown, name: string): boolean {
  const result = decoded(given) ?? null;
  if (result === null || isDenial(result) || failureIn(result) !== undefined) return true;
  if (signOfFailure(result, { name, args: {} }) !== undefined) return true;
  // "Cancelled" is what cancel_order says when it has run.
  return (toText(result).match(SAYS_NOT_DONE) ?? []).some((word) => !name.toLowerCase().includes(word.toLowerCase()));
}

/** A tool that asks for approval itself is resumed after a no too, and only its result shows whether it heeded that. */
export function asRejected(call: Fields, name: string): Fields {
  if (call.error) return call;
  if (saysNotDone(call.result, name)) return { ...call, error: NOT_RUN };
  const doubt = `The user rejected ${name}, and it returned ${shorten(toText(call.result), 200)}, so it is not known whether it went ahead. After a rejection, have it return a result that says "declined".`;
  return { ...call, error: OUTCOME_UNKNOWN, [DOUBT]: doubt };
}
