import { readParts } from '../record/exported-events.ts';
import { partsText, partText } from '../record/part-text.ts';
import type { Part } from '../record/parts.ts';
import { isObject } from '../util/json.ts';
import { withoutReasoning } from '../util/reasoning.ts';
import { asFields, type Fields } from '../wire/fields.ts';
import { isRichMessage, richPartsIn } from '../wire/rich-parts.ts';
import { candidatesIn, sinceUser, stringsIn, textIn } from '../wire/shapes.ts';
import { toolCallsIn } from './http/tool-calls.ts';

/** An answer's parts, with a `text` that holds all that can be read in them. */
export interface RichText {
  text: string;
  parts: Part[];
}

export function visibleAnswer(text: string): string {
  return withoutReasoning(text, { isFromModel: false }).toWellFormed();
}

/**
 * The answer in `body`, whose plain text was found to be `text`. `holders` are the other places where buttons or cards
 * may stand. Undefined for one message of plain text, and for nothing at all.
 */
export function readRichText(text: string | undefined, body: unknown, holders: unknown[] = []): RichText | undefined {
  const seen = new Set<unknown>();
  const list = isObject(body) ? (body.messages ?? body.text) : body;
  const messages = Array.isArray(list) ? sinceUser(list) : [];
  // The text may come from another place than the list, as when `reply` names one.
  const isFromList = messages.length > 0 && (candidatesIn(messages)[0]?.text ?? '') === (text ?? '');
  const found = messages.flatMap((message) => {
    const parts = readMessage(message, seen);
    return parts.length === 0 && isFromList && text ? readUnknown(message) : parts;
  });
  for (const holder of [body, ...holders]) found.push(...richPartsIn(holder, seen));
  const rich = found.filter(({ type }) => type !== 'text');
  if (rich.length === 0 && found.length < 2) {
    const isSilent = asFields(body).silent === true || (Array.isArray(list) && list.length === 0);
    return isSilent && !text?.trim() ? { text: '', parts: [{ type: 'silence' }] } : undefined;
  }
  if (!isFromList && rich.length === 0) return undefined;
  const parts = isFromList ? found : [...toTextPart(isRichMessage(body) ? '' : text), ...rich];
  return { text: partsText(parts), parts };
}

function readMessage(message: unknown, seen: Set<unknown>): Part[] {
  const text = isRichMessage(message) ? undefined : candidatesIn(message)[0]?.text;
  return [...toTextPart(text), ...richPartsIn(message, seen)];
}

/** Among messages with text, one in a shape of its own. A provider's message has a role, and may be empty. */
function readUnknown(message: unknown): Part[] {
  if (!isObject(message) || 'role' in message || toolCallsIn([message]).length > 0) return [];
  return stringsIn(message).length > 0 ? richPartsIn({ custom: message }) : [];
}

function toTextPart(text: string | undefined): Part[] {
  const said = visibleAnswer(text ?? '');
  return said.trim() ? [{ type: 'text', text: said }] : [];
}

/** What an agent returned, with its `text` and `parts` in the form that the record has. Reading it again changes nothing. */
export function withParts(answer: unknown): unknown {
  if (Array.isArray(answer)) {
    const [text, toolCalls] = [textIn(answer), toolCallsIn(answer)];
    const rich = readRichText(text, answer);
    return rich || text !== undefined || toolCalls.length > 0 ? { text, toolCalls, ...rich } : answer;
  }
  if (!isObject(answer) || isPlain(answer)) return answer;
  const { text } = answer;
  const given = answer.parts === undefined ? undefined : readParts(answer.parts);
  if (given && typeof text === 'string') {
    const unread = given.map(partText).filter((piece) => !text.includes(piece));
    return { ...otherFields(answer), text: [text, ...unread].filter(Boolean).join('\n\n'), parts: given };
  }
  const plain = Array.isArray(text) ? textIn(text) : text;
  if (plain !== undefined && typeof plain !== 'string') return answer;
  const body = answer.messages ? { ...answer, messages: undefined } : answer;
  let rich = readRichText(plain, body);
  // Buttons are found under any usual key, so the text beside them has to be too.
  if (plain === undefined && rich?.text) rich = readRichText(textIn(body), body);
  if (rich) return { ...otherFields(answer), ...rich };
  return answer.parts === undefined && plain === text ? answer : { ...otherFields(answer), text: plain };
}

/** Most answers are, and they need no closer look. */
function isPlain(answer: Fields): boolean {
  for (const key in answer) if (key !== 'text' && key !== 'toolCalls' && key !== 'usage' && key !== 'end') return false;
  return !Array.isArray(answer.text);
}

function otherFields({ toolCalls, usage, end }: Fields): Fields {
  return { toolCalls, usage, end };
}
