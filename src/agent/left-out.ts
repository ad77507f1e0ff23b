// What an agent sent that is no part of its answer, so that the run can say so.

import { readParts } from '../record/exported-events.ts';
import { isObject } from '../util/json.ts';
import { asList } from '../wire/fields.ts';
import { isSpoken, METADATA_KEY, sinceUser, TEXT_KEYS } from './http/shapes.ts';
import { CONTAINERS, isRichField, isRichMessage } from './rich-parts.ts';

const LEFT_OUT = Symbol('left out');
/** Read elsewhere, or said of the response and not to the user. */
const KNOWN_KEY =
  /^(?:usage|sender|kind|channel|index|created|version|finish_?reason|stop_?reason|errors?|parts)$|tool|function|reasoning|thinking/i;
/** The AI SDK's and AG-UI's parts that only an app's own code can draw. */
const UNREAD_TYPE = /^(?:data-.*|source(?:-.*)?|CUSTOM|ACTIVITY_\w+|STATE_\w+)$/;
const MAX_DEPTH = 8;
/** Names that an agent makes up as it goes must not flood the output. */
const MAX_WARNINGS = 20;

interface Reading {
  /** In a protocol's response, the fields are the protocol's own. */
  hasProtocol?: boolean;
  /** The keys that the settings name. */
  named?: readonly string[];
}

/** Names the parts and fields of a response or of its events that nothing reads. */
export function findLeftOut(values: readonly unknown[], { hasProtocol, named = [] }: Reading = {}): string[] {
  const found = new Set<string>();
  function visit(value: unknown, path: string, depth: number): void {
    if (depth > MAX_DEPTH) return;
    if (Array.isArray(value)) for (const item of sinceUser(value)) visit(item, path, depth + 1);
    if (!isObject(value)) return;
    if (typeof value.type === 'string' && UNREAD_TYPE.test(value.type)) return void found.add(partName(value.type));
    if (!isSpoken(value) || isRichMessage(value)) return;
    for (const key in value) {
      const inner = value[key];
      if (isRichField(key, inner)) continue;
      if (CONTAINERS.has(key) || (named.includes(key) && !KNOWN_KEY.test(key))) {
        if (typeof inner === 'object') visit(inner, `${path}${key}.`, depth + 1);
      } else if (!hasProtocol && holdsSomething(inner) && !METADATA_KEY.test(key) && !KNOWN_KEY.test(key)) {
        found.add(fieldName(path + key));
      }
    }
  }
  for (const value of values) visit(value, '', 0);
  return [...found];
}

/** For what an agent returned or printed, whose text is read from `text` alone. */
export function findLeftOutOfAnswer(answer: unknown): string[] {
  if (!isObject(answer)) return findLeftOut([answer]);
  const { text, parts, messages } = answer;
  const otherTexts = TEXT_KEYS.filter((key) => typeof answer[key] === 'string' && answer[key] !== text);
  const fields = parts && readParts(parts) ? { ...answer, parts: undefined } : answer;
  const unread = [...otherTexts, ...(holdsSomething(messages) ? ['messages'] : [])].map(fieldName);
  return [...leftOutOf(answer), ...findLeftOut([fields]), ...unread];
}

export function partName(type: string): string {
  return `a part of the type ${JSON.stringify(type)}`;
}

function fieldName(path: string): string {
  return `the field ${JSON.stringify(path)}`;
}

function holdsSomething(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.keys(value).length > 0;
  return typeof value === 'number' || (typeof value === 'string' && value !== '');
}

/** The note is kept when the answer is copied by spreading, and is in nothing that is stored. */
export function withLeftOut<Answer>(answer: Answer, names: readonly string[]): Answer {
  return names.length > 0 && isObject(answer) ? { ...answer, [LEFT_OUT]: names } : answer;
}

export function leftOutOf(answer: unknown): string[] {
  return asList(Object(answer)[LEFT_OUT]) as string[];
}

/** Warns of each name once. */
export function warnOfLeftOut(onWarning: (message: string) => void): (name: string) => void {
  const said = new Set<string>();
  return (name) => {
    if (said.has(name) || said.size >= MAX_WARNINGS) return;
    said.add(name);
    const advice = 'If users see it, send it as text or under "attachments".';
    onWarning(`The agent sent ${name}, which is left out: no simulated user, check or judge sees it. ${advice}`);
  };
}
