import { decoded } from '../../../util/exact-json.ts';
import type { CallItem, Item, OmittedItem, ResultItem, TextItem } from '../logged.ts';
import { asFields, asText, type Fields } from '../values.ts';

/** Reads a part of a message's content, or gives undefined when the part is not of its format. */
export type PartReader = (part: Fields, speaker: TextItem['kind']) => Item[] | undefined;

export const REASONING: OmittedItem = { kind: 'omitted', reason: 'reasoning' };
export const IMAGE: OmittedItem = { kind: 'omitted', reason: 'image' };
export const AUDIO: OmittedItem = { kind: 'omitted', reason: 'audio' };
export const ATTACHMENT: OmittedItem = { kind: 'omitted', reason: 'attached file' };

export function omitted(reason: string): OmittedItem {
  return { kind: 'omitted', reason };
}

export function isSystem(item: Item): boolean {
  return item.kind === 'system';
}

/** Nothing for blank text, which is how most formats spell a message that only calls tools. */
export function said(kind: TextItem['kind'], value: unknown): Item[] {
  const text = asText(value);
  return text?.trim() ? [{ kind, text }] : [];
}

export function call(id: unknown, name: unknown, args: unknown): CallItem | OmittedItem {
  const tool = asText(name);
  if (tool === undefined) return omitted('tool call without a name');
  return { kind: 'call', id: asText(id), name: tool, args: decoded(args === '' ? null : args) ?? {} };
}

/** A result, followed by the images that were taken out of it. */
export function result(id: unknown, name: unknown, content: unknown, failed = false): [ResultItem, ...Item[]] {
  const label = { kind: 'result', id: asText(id), name: asText(name), failed } as const;
  if (!Array.isArray(content) || content.length === 0 || !content.every(isContentBlock)) {
    return [{ ...label, value: decoded(content) }];
  }
  const texts = content.map((block) => asFields(block).text).filter((text) => typeof text === 'string');
  return [{ ...label, value: decoded(texts.join('\n')) }, ...Array(content.length - texts.length).fill(IMAGE)];
}

/** Tells a provider's content blocks from a tool's own list of things that have a `type`. */
function isContentBlock(block: unknown): boolean {
  const { type, text, source, image_url, data } = asFields(block);
  if (type === 'text' || type === 'input_text') return typeof text === 'string';
  return /^(?:input_)?image|^media$/.test(asText(type) ?? '') && (source ?? image_url ?? data) !== undefined;
}
