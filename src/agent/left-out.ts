// What an agent sent that is no part of its answer. The run names it, and the record keeps it for the bans.

import { readParts } from '../record/exported-events.ts';
import { withoutBytes } from '../record/part-text.ts';
import type { LeftOut } from '../record/record.ts';
import { isObject, type Json, toBoundedJson } from '../util/json.ts';
import { asList } from '../wire/fields.ts';
import { CONTAINERS, isRichField, isRichMessage } from '../wire/rich-parts.ts';
import { isSpoken, METADATA_KEY, sinceUser } from '../wire/shapes.ts';
import { visibleAnswer } from './rich-answer.ts';

const LEFT_OUT = Symbol('left out');
/** Read elsewhere, or said of the response and not to the user. */
const KNOWN_KEY =
  /^(?:usage|sender|kind|channel|index|created|version|finish_?reason|stop_?reason|errors?|parts)$|tool(?:s?$|s?[_-]|call|name|result|invocation|use)|function|reasoning|thinking/i;
/** These hold a code, or else words that a client may show. */
const NOTICE_KEY = /^(?:status|errors?)$/;
/** The providers' own fields. Any other was added by the agent. */
const PROTOCOL_KEY =
  /^(?:system_fingerprint|service_tier|obfuscation|refusal|instructions|metadata|truncation|user|billing|stop_sequence|usageMetadata|modelVersion|thoughtSignature)$|^(?:prompt|safety)|logprobs|_filter_results$|_details$/;
/** Parts that only an app's own code can draw, such as the AI SDK's and AG-UI's. */
const UNREAD_TYPE = /^(?:data(?:-.*)?|sources?(?:-.*)?|citations?|CUSTOM|ACTIVITY_\w+|STATE_\w+)$/;
const MAX_DEPTH = 8;
/** Names that an agent makes up as it goes must not flood the output. */
const MAX_WARNINGS = 20;
/** Of one answer, in characters of JSON. */
const MAX_KEPT = 100_000;

/** One field or part that nothing reads. */
export interface Unread {
  /** For the warning. Absent where there is to be none. */
  name?: string;
  /** The field's own name, or the part's type. */
  key: string;
  value: unknown;
}

interface Reading {
  /** The texts that are accounted for: the answer's, and the user's message. */
  read: string;
  /** In a protocol's response, only fields that the agent added count. In its `events`, those cannot be told apart. */
  protocol?: 'fields' | 'events';
  /** The keys that the settings name. */
  named?: readonly string[];
}

/** The parts and fields of a response or of its events that nothing reads. */
export function findLeftOut(values: readonly unknown[], { read, protocol, named = [] }: Reading): Unread[] {
  const found: Unread[] = [];
  const isRead = (text: string): boolean => read.includes(text) || read.includes(visibleAnswer(text).trim());

  function visit(value: unknown, path: string[]): void {
    if (typeof value === 'string') {
      if (!protocol && path.length > 0 && !isRead(value)) found.push(unreadField(path, value));
    } else if (Array.isArray(value)) {
      for (const item of sinceUser(value.flat(MAX_DEPTH))) if (!Array.isArray(item)) visit(item, path);
    } else if (!isObject(value)) return;
    else if (typeof value.type === 'string' && UNREAD_TYPE.test(value.type)) found.push(unreadPart(value.type, value));
    else if (path.length > MAX_DEPTH) found.push(unreadField(path, value));
    else if (isSpoken(value) && !isRichMessage(value)) for (const key in value) visitField(key, value[key], path);
  }

  function visitField(key: string, value: unknown, path: string[]): void {
    if (!holdsSomething(value) || isRichField(key, value)) return;
    if (CONTAINERS.has(key)) visit(value, [...path, key]);
    else if (named.includes(key) && !KNOWN_KEY.test(key)) {
      if (typeof value === 'object') visit(value, [...path, key]);
    } else if (METADATA_KEY.test(key) || KNOWN_KEY.test(key)) {
      if (!protocol && NOTICE_KEY.test(key) && typeof value === 'string' && value.includes(' '))
        found.push({ key, value });
    } else if (!protocol) found.push(unreadField([...path, key], value));
    else if (protocol === 'fields' && typeof value !== 'number' && !PROTOCOL_KEY.test(key)) found.push({ key, value });
  }

  for (const value of values) visit(value, []);
  return found;
}

/** For what an agent returned or printed. `text` is what was read of it. */
export function findLeftOutOfAnswer(answer: unknown, text: unknown): Unread[] {
  const read = typeof text === 'string' ? text : '';
  if (!isObject(answer)) return findLeftOut([answer], { read });
  const { parts, messages } = answer;
  const fields = { ...answer, text: undefined, messages: undefined, parts: parts && !readParts(parts) && parts };
  const inText = typeof answer.text === 'object' ? findLeftOut([{ text: answer.text }], { read }) : [];
  const thread = holdsSomething(messages)
    ? [unreadField(['messages'], Array.isArray(messages) ? sinceUser(messages).filter(mayBeShown) : messages)]
    : [];
  return [...leftOutOf(answer), ...findLeftOut([fields], { read }), ...inText, ...thread];
}

function mayBeShown(message: unknown): boolean {
  return !isObject(message) || isSpoken(message);
}

export function unreadPart(type: string, value: unknown): Unread {
  return { name: `a part of the type ${JSON.stringify(type)}`, key: type, value };
}

function unreadField(path: readonly string[], value: unknown): Unread {
  return { name: `the field ${JSON.stringify(path.join('.'))}`, key: path.at(-1) ?? '', value };
}

function holdsSomething(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.keys(value).length > 0;
  return typeof value === 'number' || (typeof value === 'string' && value !== '');
}

/** The note is kept when the answer is copied by spreading. */
export function withLeftOut<Answer>(answer: Answer, unread: readonly Unread[]): Answer {
  return unread.length > 0 && isObject(answer) ? { ...answer, [LEFT_OUT]: unread } : answer;
}

export function leftOutOf(answer: unknown): Unread[] {
  return asList(Object(answer)[LEFT_OUT]) as Unread[];
}

/** What the record keeps. An unknown field never fails a turn, so a value that cannot be kept becomes null. */
export function keepLeftOut(unread: readonly Unread[]): LeftOut | undefined {
  const kept = new Map<string, Json[]>();
  let room = MAX_KEPT;
  for (const { key, value } of unread) {
    if (value === undefined) continue;
    const values = kept.get(key) ?? [];
    kept.set(key, values);
    try {
      const text = JSON.stringify(value, (_, inner) => (typeof inner === 'string' ? withoutBytes(inner) : inner));
      if (text === JSON.stringify(values.at(-1))) continue;
      values.push(text.length > room ? null : toBoundedJson(JSON.parse(text), key));
      if (values.at(-1) !== null) room -= text.length;
    } catch {
      values.push(null);
    }
  }
  return kept.size > 0 ? Object.fromEntries(kept) : undefined;
}

/** Warns of each name once. */
export function warnOfLeftOut(onWarning: (message: string) => void): (name: string) => void {
  const said = new Set<string>();
  return (name) => {
    if (said.has(name) || said.size >= MAX_WARNINGS) return;
    said.add(name);
    const advice = 'If users see it, send it as text, "buttons" or "cards".';
    onWarning(`The agent sent ${name}, which is left out: no simulated user or judge sees it. ${advice}`);
  };
}
