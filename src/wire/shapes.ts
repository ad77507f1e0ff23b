import { Fault } from '../util/fault.ts';
import { isObject } from '../util/json.ts';
import type { Item } from './items.ts';
import { readMessage } from './message.ts';

// Reads JSON that names no protocol.

/** The manual's list. No key outranks another: `message` is often a status, and `text` sometimes the user's own. */
export const TEXT_KEYS =
  'reply answer response output_text output choices delta token text content completion messages message data result'.split(
    ' ',
  );
const FROM_USER = ['user', 'human'];
const NOT_SPOKEN =
  /^(?:user|human|system|developer|data|analysis|compaction|program(?:_output)?|sources?|citations?|debug|log)$|^(?:data-|source-|mcp_)|_call(?:_output)?$|tool|function|reasoning|think|thought/;
export const METADATA_KEY =
  /^(?:type|event|role|status|model|object|now|timestamp|tool_calls|toolCalls)$|(?:^|_)(?:id|at)$|[a-z](?:Id|At)$/;

/** A text that may be the answer, and the path that selects it. */
export interface Candidate {
  path: string;
  text: string;
}

/** The different texts under the usual keys of a response, a message or a list of messages. One is the answer. */
export function candidatesIn(value: unknown, separator = '\n\n', path = ''): Candidate[] {
  if (typeof value === 'string') return [{ path, text: value }];
  if (Array.isArray(value)) {
    const each = sinceUser(value).map((item) => candidatesIn(item, separator, `${path}[*]`));
    const rivals = each.find((found) => found.length > 1);
    const texts = each.flat().map(({ text }) => text);
    return rivals ?? (texts.length > 0 ? [{ path, text: texts.filter(Boolean).join(separator) }] : []);
  }
  if (!isObject(value) || !isSpoken(value)) return [];
  const found: Candidate[] = [];
  for (const key of TEXT_KEYS) {
    const inner = value[key];
    if (inner === undefined) continue;
    const at = path ? `${path}.${key}` : key;
    // Each object in `choices` is an alternative answer. Plain strings there are options for the user.
    const here =
      key === 'choices' && Array.isArray(inner)
        ? candidatesIn(inner.find(isObject), separator, `${at}[0]`)
        : candidatesIn(inner, separator, at);
    found.push(...here.filter(({ text }) => !found.some((other) => other.text === text)));
  }
  if (found.length > 1 || found[0]?.text) return found;
  // A provider's message may hold its text elsewhere, such as in `parts` or `refusal`.
  const text = agentText(readMessage(value.refusal ? { role: 'assistant', ...value } : value, separator) ?? []);
  return text === undefined ? found : [{ path, text }];
}

/** The text of the messages that an agent in this process returned. */
export function textIn(messages: unknown): string | undefined {
  const [first, second] = candidatesIn(messages);
  if (!first || !second) return first?.text;
  const message = `The agent's messages have different texts at ${first.path} and ${second.path}. Return only the answer.`;
  throw new Fault('infrastructure_error', message);
}

/** Several messages are one answer. */
export function agentText(items: readonly Item[]): string | undefined {
  const texts = items.flatMap((item) => (item.kind === 'agent' ? item.text : []));
  return texts.length > 0 ? texts.join('\n\n') : undefined;
}

/** Every text in a value, under whatever key. It tells the user what `reply` could name, and is never scored. */
export function stringsIn(value: unknown, path = '', depth = 8): Candidate[] {
  if (typeof value === 'string') return value.trim() ? [{ path, text: value }] : [];
  if (Array.isArray(value) && depth > 0) {
    // The path of a whole list of messages leaves out the earlier turns of a thread.
    const messages = candidatesIn(value, undefined, path);
    const isNew = ({ text }: Candidate): boolean => !messages.some((message) => message.text.includes(text));
    return [...messages, ...stringsIn(value.at(-1), `${path}[*]`, depth - 1).filter(isNew)];
  }
  if (!isObject(value) || !isSpoken(value) || depth === 0) return [];
  return Object.entries(value)
    .filter(([key]) => !METADATA_KEY.test(key))
    .flatMap(([key, inner]) => stringsIn(inner, path ? `${path}.${key}` : key, depth - 1));
}

/** False for what is labelled as reasoning, tool traffic, data or the words of others. */
export function isSpoken({ role, sender, type, kind, channel, thought }: Record<string, unknown>): boolean {
  const labels = [role, sender, type, kind, channel];
  return thought !== true && !labels.some((label) => typeof label === 'string' && NOT_SPOKEN.test(label.toLowerCase()));
}

/** Some agents send the whole thread back. */
export function sinceUser(messages: unknown[]): unknown[] {
  return messages.slice(messages.findLastIndex(isFromUser) + 1);
}

function isFromUser(message: unknown): boolean {
  if (!isObject(message)) return false;
  const kinds = readMessage(message)?.map(({ kind }) => kind) ?? [];
  const label = String(message.role ?? message.sender ?? message.type).toLowerCase();
  // Anthropic and Gemini give tools' results the user's role.
  return (kinds.includes('user') || FROM_USER.includes(label)) && !kinds.includes('result');
}
