import type { Call } from '../../check/calls.ts';
import { fieldProblems } from '../../check/value-problems.ts';
import { spoken } from '../../scenario/describe.ts';
import type { StructuredGoal } from '../../scenario/scenario.ts';
import { digest } from '../../util/digest.ts';
import { isObject, type Json, type JsonObject } from '../../util/json.ts';
import { splitWords } from '../../util/words.ts';
import { isHandOff } from './writes.ts';

const MAX_WORDS = 6;
const MAX_GOAL_DEPTH = 6;
const PLAIN_KEY = /^(?!(?:constructor|prototype|__proto__)$)[\p{L}\p{N}_][\p{L}\p{N}_ .:/-]*$/u;
const FREE_TEXT_FIELD = /\b(?:summary|notes?|comments?|description|message|body|thought|query)$/;
const ONE_TIME_FIELD = /\b(?:idempotency key|(?:request|trace|session|call|conversation) id|timestamp|nonce|token)$/;
const EXPRESSION_OR_MASK = /\w\(.*\)$|⟦secret⟧|\[secret\]/;

/** Of calls that succeeded, those that show what the person came for: the writes that were not undone, or else the last of each look-up. */
export function callsThatCount(calls: readonly Call[], lookUpsCount: boolean): Call[] {
  const standing = calls.filter((call) => !call.undoneBy && !isHandOff(call) && isUsableName(call.name));
  const writes = standing.filter((call) => call.writes);
  if (writes.length > 0 || !lookUpsCount) return writes;
  return [...new Map(standing.map((call) => [call.name, call])).values()].filter(({ name }) => name !== 'think');
}

export function deriveGoal(wanted: readonly Call[], calls: readonly Call[]): StructuredGoal {
  const issued = issuedBy(calls);
  const byTool = new Map<string, Map<string, JsonObject>>();
  for (const { name, args } of wanted) {
    const kept = repeatable(args, issued, MAX_GOAL_DEPTH);
    const values = isObject(kept) && fieldProblems(kept, []).length === 0 ? kept : {};
    // A call that was sent twice is wanted once.
    byTool.set(name, (byTool.get(name) ?? new Map()).set(digest(args), values));
  }
  const entries = [...byTool].map(([name, each]) => {
    const [first = {}, ...others] = each.values();
    return [name, others.length > 0 ? [first, ...others] : first];
  });
  return Object.fromEntries(entries);
}

/** What another conversation could repeat: not free text, and not a reference that this one was issued. */
function repeatable(value: Json, issued: ReadonlySet<string>, depth: number): Json | undefined {
  if (value === null || depth === 0) return undefined;
  if (Array.isArray(value)) {
    const items = value.flatMap((item) => [repeatable(item, issued, depth - 1)].filter((kept) => kept !== undefined));
    return items.length === value.length ? items : undefined;
  }
  if (typeof value !== 'object') {
    if (!isShort(value) || issued.has(String(value))) return undefined;
    return typeof value === 'string' ? value.trim() : value;
  }
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const kept = isValueField(key) ? repeatable(item, issued, depth - 1) : undefined;
    return kept === undefined ? [] : [[key, kept]];
  });
  return Object.fromEntries(entries);
}

/** Identifiers that first appear in the result of a write, such as a new booking's reference. */
function issuedBy(calls: readonly Call[]): Set<string> {
  const [seen, issued] = [new Set<string>(), new Set<string>()];
  for (const { args, result = null, writes } of calls) {
    for (const [, value] of listLeaves(args)) seen.add(String(value));
    for (const [key, value] of listLeaves(result)) {
      const isIdentifier = /\b(?:id|ref|reference|code|number)$/.test(spoken(key));
      if (writes && isIdentifier && !seen.has(String(value))) issued.add(String(value));
      seen.add(String(value));
    }
  }
  return issued;
}

/** Each text or number, with the keys that lead to it. */
export function leavesWithPaths(value: Json, path: readonly string[] = []): [readonly string[], string | number][] {
  if (typeof value === 'string' || typeof value === 'number') return [[path, value]];
  if (Array.isArray(value)) return value.flatMap((item) => leavesWithPaths(item, path));
  return Object.entries(isObject(value) ? value : {}).flatMap(([key, item]) => leavesWithPaths(item, [...path, key]));
}

/** Each text or number, with the name of the field that holds it. */
export function listLeaves(value: Json): [key: string, value: string | number][] {
  return leavesWithPaths(value).map(([path, leaf]) => [path.at(-1) ?? '', leaf]);
}

export function isShort(value: string | number | boolean): boolean {
  const text = String(value).trim();
  return text !== '' && text.length <= 80 && splitWords(text).length <= MAX_WORDS && !EXPRESSION_OR_MASK.test(text);
}

export function isValueField(key: string): boolean {
  return PLAIN_KEY.test(key) && !FREE_TEXT_FIELD.test(spoken(key)) && !ONE_TIME_FIELD.test(spoken(key));
}

/** In a goal, `state` and `checker` are not tools. */
function isUsableName(name: string): boolean {
  return PLAIN_KEY.test(name) && name !== 'state' && name !== 'checker';
}
