import type { Call } from '../../check/calls.ts';
import { wordSet } from '../../check/text/language.ts';
import { spoken } from '../../scenario/describe.ts';
import { isObject } from '../../util/json.ts';
import { splitWords } from '../../util/words.ts';

const READS = wordSet(
  'get search find list lookup look check query fetch read retrieve view show describe calculate compute convert estimate verify validate think track status details info availability history',
);
const WRITES = wordSet(
  'create update delete cancel add remove set send submit modify change edit reserve reschedule rebook pay buy exchange upgrade downgrade reset register subscribe unsubscribe place make issue apply save insert put patch close block freeze activate deactivate',
);
/** These are nouns too, so a word of reading outranks them: `order_status`, `book_search`. */
const WRITES_OR_THINGS = wordSet(
  'book order schedule refund return transfer purchase rsvp request report plan post charge',
);
export const MODE_FIELD = /^(?:action|operation|op|mode|method|request type)$/;
const HAND_OFF = /\b(?:human|handoff|hand off|escalate|(?:transfer|end) (?:to )?(?:agent|call|conversation|chat))\b/;

/** A guess from the tool's name, or from an argument that picks what the tool does. Undefined when neither tells. */
export function seemsToWrite({ name, args }: Call): boolean | undefined {
  const mode = Object.entries(isObject(args) ? args : {}).find(([key]) => MODE_FIELD.test(spoken(key)))?.[1];
  return (typeof mode === 'string' ? writesByName(mode) : undefined) ?? writesByName(name);
}

/** A result such as `{ ok: true }` tells nothing, so the call was made for its effect. */
export function onlyAcknowledges({ result }: Call): boolean {
  const entries = Object.entries(isObject(result) ? result : { result });
  const acknowledges = ([key, value]: [string, unknown]): boolean =>
    /^(?:ok|success|done|status|result)$/.test(key) && /^(?:true|ok|success|done)$/i.test(String(value));
  return entries.length > 0 && entries.every(acknowledges);
}

function writesByName(name: string): boolean | undefined {
  const words = spoken(name).split(/[^a-z]+/);
  const verb = words.find((word) => READS.has(word) || WRITES.has(word));
  if (verb) return WRITES.has(verb);
  return words.some((word) => WRITES_OR_THINGS.has(word)) || undefined;
}

/** Passing the person on is not what they came for. */
export function isHandOff({ name }: Call): boolean {
  return HAND_OFF.test(spoken(name));
}

/** Whether a message seems to ask for something to be done, rather than told. */
export function asksForAction(text: string): boolean {
  return splitWords(text).some((word) => WRITES.has(word) || word === 'book' || word === 'refund' || word === 'return');
}
