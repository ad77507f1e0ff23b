import type { Call } from '../../check/calls.ts';
import { fold } from '../../check/scalar.ts';
import { isQuestion } from '../../check/text/manner.ts';
import { findPositions } from '../../check/text/mention.ts';
import { spoken } from '../../scenario/describe.ts';
import type { JsonObject } from '../../util/json.ts';
import { isShort, isValueField, listLeaves } from './goal.ts';
import { referencesIn } from './references.ts';
import { FAKE_CONTACTS } from './scrub.ts';
import { awaitsReply, isFarewell, type Said } from './turns.ts';
import { MODE_FIELD } from './writes.ts';

export type Fact = [name: string, value: string | number];

const MAX_FACTS = 20;
const MAX_CANDIDATES = 200;
const ASKS_FOR =
  /\byour ((?:[a-z-]+ ){0,2}?(?:name|number|id|address|postcode|code|birth|pin|password|e-?mail|city))\b/i;
const LEAD_IN =
  /^(?:(?:sure|ok|okay|yes|yeah|of course)\W+)?(?:(?:it'?s|it is|i'?m|i am|this is|my [a-z ]{2,30}? is) )?/i;
const NO_ANSWER = /\b(?:no|not|nope|forg[eo]t|unsure|sorry|why|yes|ok|sure)\b|n't\b/i;

/** The values that the person gave: those that reached a tool, order numbers, those that a model found, and short replies. */
export function statedFacts(said: readonly Said[], calls: readonly Call[], found: readonly Fact[]): Fact[] {
  const written = said.map(({ text }) => text).join('\n');
  const folded = fold(written);
  // Later calls come first, so that a corrected value has the plain name.
  const passed = calls.toReversed().flatMap(({ args }) => listLeaves(args));
  const contacts = Object.entries(FAKE_CONTACTS).flatMap(([kind, pattern]): Fact[] =>
    [...written.matchAll(new RegExp(pattern, 'g'))].map(([value]) => [
      kind === 'email' ? kind : `${kind} number`,
      value,
    ]),
  );
  const candidates = [
    ...passed.slice(0, MAX_CANDIDATES),
    ...referencesIn(said),
    ...contacts,
    ...found,
    ...said.flatMap(replyAsFact),
  ];
  return candidates.filter(
    ([, value]) => isShort(value) && !NO_ANSWER.test(String(value)) && findPositions(value, folded, true).length > 0,
  );
}

/** Folded values that only ever failed, and in whose place the same tool then took another, such as a mistyped number. */
export function valuesGivenUp(calls: readonly Call[], failed: ReadonlySet<Call>): string[] {
  const leavesOf = ({ name, args }: Call): [field: string, value: string][] =>
    listLeaves(args).map(([key, value]) => [`${name}.${key}`, fold(String(value))]);
  const taken = calls.filter((call) => !failed.has(call)).flatMap(leavesOf);
  const [fields, values] = [new Set(taken.map(([field]) => field)), new Set(taken.map(([, value]) => value))];
  return [...failed]
    .flatMap(leavesOf)
    .flatMap(([field, value]) => (fields.has(field) && !values.has(value) ? value : []));
}

/** The detail that a message gives, if it answers a question such as "What is your order number?" */
export function askedFor({ text, after }: Said): string | undefined {
  return awaitsReply(after) && !isQuestion(text) && !isFarewell(text) ? ASKS_FOR.exec(after)?.[1] : undefined;
}

export function replyAsFact(line: Said): Fact[] {
  const name = askedFor(line);
  return name ? [[name, line.text.replace(LEAD_IN, '').replace(/[.!]$/, '')]] : [];
}

/** Each value once, under a name of its own. */
export function namedFacts(facts: readonly Fact[]): JsonObject {
  const named = new Map<string, Fact[1]>();
  for (const [key, value] of facts) {
    const name = spoken(key).trim().replace(/\s+/g, '_');
    const text = fold(String(value));
    const isKnown = [...named].some(([other, known]) => {
      const same = fold(String(known));
      return same === text
        ? other === name || text.length > 2
        : same.length > 2 && other === name && text.includes(same);
    });
    if (isKnown || !isValueField(name) || MODE_FIELD.test(spoken(key)) || named.size === MAX_FACTS) continue;
    let free = name;
    for (let number = 2; named.has(free); number++) free = `${name}_${number}`;
    named.set(free, typeof value === 'string' ? value.trim() : value);
  }
  return Object.fromEntries(named);
}
