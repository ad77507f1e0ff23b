import { isObject } from '../util/json.ts';
import { readInvocation } from './ai-sdk.ts';
import { asFields, asList, type Fields, quoted } from './fields.ts';
import { FORMATS, PROTOCOLS, type ProtocolName } from './formats.ts';
import { ATTACHMENT, AUDIO, IMAGE, type Item, omitted, said, speakerOf, type TextItem, unknownShape } from './items.ts';
import { withProviderFields } from './log-formats.ts';
import { readChatFields, readToolResult } from './openai-chat.ts';

/** The items of a list of messages, or undefined when nothing in it is a message. */
export function readMessages(messages: readonly unknown[]): Item[] | undefined {
  const items: Item[] = [];
  let isAnyMessage = false;
  for (const message of messages) {
    const read = readMessage(message);
    isAnyMessage ||= read !== undefined;
    for (const item of read ?? [unknownShape('message')]) items.push(item);
  }
  return isAnyMessage ? items : undefined;
}

/**
 * The items of one message of any known format, or undefined when the value is no message.
 * `separator` goes between neighbouring text parts.
 */
export function readMessage(value: unknown, separator?: string): Item[] | undefined {
  if (!isObject(value)) return undefined;
  if (typeof value.role === 'string') return readWithRole(value, separator);
  for (const format of FORMATS) {
    const message = format.toChatMessage?.(value);
    if (message) return readWithRole(message, separator);
  }
  return undefined;
}

function readWithRole(message: Fields, separator?: string): Item[] {
  const speaker = speakerOf(message.role);
  if (!speaker) return [omitted(`message with the unknown role ${quoted(message.role)}`, 'unknown_sender')];
  const content = message.parts ?? message.content ?? message.text ?? message.message;
  if (speaker === 'tool') return readToolMessage(message, content);
  const items = readContent(content, speaker, separator);
  if (speaker === 'agent') addAgentFields(items, message);
  else if (speaker === 'user') markAttachmentOnly(items);
  return items.length > 0 ? items : [omitted('empty message')];
}

/** Text or a list of parts. Neighbouring text parts are one message. */
export function readContent(content: unknown, speaker: TextItem['kind'], separator = '\n'): Item[] {
  if (typeof content !== 'object' || content === null) return said(speaker, content);
  const items: Item[] = [];
  let text: TextItem | undefined;
  for (const item of [asFields(content).parts ?? content].flat().flatMap((part) => readPart(part, speaker))) {
    if (text && 'text' in item) text.text += separator + item.text;
    else items.push(item);
    if ('text' in item) text ??= item;
    else if (item.kind !== 'omitted') text = undefined;
  }
  return items;
}

/** Messages mix formats freely (LangChain keeps Anthropic's blocks, for one), so each part is recognised by itself. */
function readPart(part: unknown, speaker: TextItem['kind']): Item[] {
  if (!isObject(part)) return typeof part === 'string' ? said(speaker, part) : [unknownShape('part')];
  for (const format of FORMATS) {
    const items = format.readPart?.(part, speaker);
    if (items) return items;
  }
  return [part.type === undefined ? unknownShape('part') : omitted(`part of the type ${quoted(part.type)}`)];
}

function addAgentFields(items: Item[], message: Fields): void {
  // The same calls may stand both among the parts and in a field of the message.
  const hasCalls = items.some((item) => item.kind === 'call');
  const fields = readChatFields(withProviderFields(message));
  for (const item of fields) if (!hasCalls || item.kind !== 'call') items.push(item);
  if (!hasCalls) items.unshift(...asList(message.toolInvocations).flatMap((part) => readInvocation(asFields(part))));
}

/** A message that is only a picture still starts a turn. */
function markAttachmentOnly(items: Item[]): void {
  const attachment = [IMAGE, AUDIO, ATTACHMENT].find((each) => items.includes(each));
  if (attachment && !items.some((item) => item.kind !== 'omitted'))
    items.unshift(...said('user', `[${attachment.reason}]`));
}

function readToolMessage(message: Fields, content: unknown): Item[] {
  if ((message.tool_call_id ?? message.toolCallId) === undefined && typeof content === 'object') {
    // Langfuse lists the tools on offer among the messages.
    if (isObject(asFields(content).function)) return [];
    const parts = readContent(content, 'agent');
    if (parts.some((part) => part.kind === 'result')) return parts;
  }
  return readToolResult(message, content);
}

export function readWholeResponse(name: ProtocolName, body: unknown): Item[] {
  const messages = (isObject(body) && PROTOCOLS[name].messagesIn?.(body)) || [];
  return messages.flatMap((message) => readMessage(message, '\n\n') ?? []);
}
