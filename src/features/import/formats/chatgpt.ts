import { decoded } from '../../../util/exact-json.ts';
import { isObject } from '../../../util/json.ts';
import { asFields, asList, asText, type Fields, quoted } from '../../../wire/fields.ts';
import { call, type Item, omitted, REASONING, result, said } from '../../../wire/items.ts';
import { readMessage } from '../../../wire/message.ts';
import type { Logged } from '../logged.ts';

/** A conversation of ChatGPT's data export. It is a tree, of which the user last saw the path to `current_node`. */
export function readChatGpt(entry: Fields, skip: (reason: string) => void): Logged[] | undefined {
  if (!isObject(entry.mapping) || !('current_node' in entry)) return undefined;
  const nodes = new Map(Object.entries(entry.mapping).map(([id, node]) => [id, asFields(node)]));
  const path: Fields[] = [];
  for (let id = asText(entry.current_node) ?? [...nodes.keys()].at(-1) ?? ''; nodes.has(id); ) {
    const { message, parent } = nodes.get(id) ?? {};
    nodes.delete(id);
    if (isObject(message)) path.push(message);
    id = asText(parent) ?? '';
  }
  for (const { message } of nodes.values()) if (message) skip('message that was edited or generated again');
  const items = path.reverse().flatMap(readNode);
  return [{ format: 'chatgpt', id: asText(entry.conversation_id ?? entry.id), items }];
}

function readNode({ author, content, recipient, metadata }: Fields): Item[] {
  const { role } = asFields(author);
  const { content_type, parts, text, user_profile, user_instructions, result: output } = asFields(content);
  if (content_type === 'thoughts' || content_type === 'reasoning_recap') return [REASONING];
  if (content_type === 'user_editable_context')
    return [...said('system', user_profile), ...said('system', user_instructions)];
  const words = asText(text ?? output) ?? asList(parts).filter(asText).join('\n');
  if (role === 'tool') return result(undefined, undefined, words);
  if (role === 'system') return said('system', words);
  if (role === 'assistant' && (recipient ?? 'all') !== 'all') {
    const args = decoded(words);
    return [call(undefined, recipient, isObject(args) ? args : { input: words })];
  }
  if (asFields(metadata).is_visually_hidden_from_conversation)
    return [omitted('message that was hidden from the user')];
  if (!Array.isArray(parts) && !words) return [omitted(`part of the type ${quoted(content_type)}`)];
  return readMessage({ role, content: Array.isArray(parts) ? parts.map(toChatPart) : words }) ?? [];
}

function toChatPart(part: unknown): unknown {
  if (!isObject(part)) return part;
  if (part.content_type === 'audio_transcription') return part.text;
  return { type: part.content_type === 'image_asset_pointer' ? 'image_url' : part.content_type };
}
